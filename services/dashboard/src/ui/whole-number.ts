/** Props for a text input of a whole number. One of type `number` drops a typed comma, and so reads 1,5 as 15. */
export const WHOLE_NUMBER = {
  inputMode: 'numeric',
  pattern: ' *[0-9]+ *',
  title: 'A whole number, in digits',
} as const;
