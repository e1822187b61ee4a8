export interface OptionStyle {
  /** Messages name an option as an API field, such as `timeZone`, in place of a flag, such as `--time-zone`. */
  asFields?: boolean;
}

export function optionName({ asFields }: OptionStyle, field: string, value?: string): string {
  const name = asFields ? field : `--${field.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;
  return value === undefined ? name : `${name}${asFields ? '=' : ' '}${value}`;
}
