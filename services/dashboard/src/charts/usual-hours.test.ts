import { expect, test } from 'vitest';
import { usualHoursOf } from './usual-hours.ts';

const day = (secondsAt) => Array.from({ length: 24 }, (_, hour) => secondsAt(hour));

test('days with the same usual hours are named together, and rare hours are left out', () => {
  const working = day((hour) => (hour >= 9 && hour < 17 ? 3600 : 100));
  const away = day(() => 0);
  expect(usualHoursOf([working, working, working, away, working, away, away])).toBe(
    'Monday to Wednesday and Friday 09:00–17:00',
  );
});

test('a home has its nights, and whole days', () => {
  const nights = day((hour) => (hour < 8 || hour >= 18 ? 3600 : 0));
  const whole = day(() => 3000);
  expect(usualHoursOf([...Array(5).fill(nights), whole, whole])).toBe(
    'Monday to Friday 00:00–08:00 and 18:00–24:00; Saturday and Sunday all day',
  );
});
