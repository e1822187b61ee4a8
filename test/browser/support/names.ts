/** Names that must stay text wherever they appear. */
export const MARKUP = '<img src=x onerror=alert(1)>';
export const FORMULA = '=1+1';
