import { Notifications } from '@mantine/notifications';
import type { ReactNode } from 'react';

export default function Toasts(): ReactNode {
  // Above the bottom bar, and beneath dialogs, whose buttons they would cover on a phone.
  return <Notifications zIndex={150} position="bottom-right" limit={3} autoClose={5000} />;
}
