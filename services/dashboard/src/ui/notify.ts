async function show(message: string, color?: string): Promise<void> {
  const { notifications } = await import('@mantine/notifications');
  notifications.show({ message, color });
}

/** Says that something was done, where the page itself does not show it. */
export function notify(message: string): void {
  void show(message);
}

/** For an action that has no form to show its error in. */
export function notifyFailure(error: Error): void {
  void show(error.message, 'red');
}
