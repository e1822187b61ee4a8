import type { ReactNode } from 'react';
import { useRoute } from 'wouter';
import { Overview } from './overview.tsx';
import { Timesheet } from './timesheet/timesheet.tsx';

export default function StatisticsPage(): ReactNode {
  const [isTimesheet] = useRoute('/statistics/timesheet');
  return isTimesheet ? <Timesheet /> : <Overview />;
}
