export const COOKIE_PREFIX = 'sojourn';
export const PASSWORD_LENGTH = { min: 10, max: 200 };
