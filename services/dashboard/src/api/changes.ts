/**
 * The fields that the user has changed since a form was opened. Sending the others too would undo whatever has been
 * changed elsewhere in the meantime. Take `opened` once, with `useState`, as a query's data moves on under the form.
 */
export function changedFields<Fields extends object>(opened: Partial<Fields>, edited: Fields): Partial<Fields> {
  const isChanged = ([name, value]: [string, unknown]): boolean =>
    JSON.stringify(value) !== JSON.stringify(opened[name as keyof Fields]);
  return Object.fromEntries(Object.entries(edited).filter(isChanged)) as Partial<Fields>;
}
