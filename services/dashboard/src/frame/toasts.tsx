import { Notifications } from '@mantine/notifications';
import type { ReactNode } from 'react';

export default function Toasts(): ReactNode {
  return <Notifications position="bottom-right" limit={3} autoClose={5000} />;
}
