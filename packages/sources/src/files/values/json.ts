import { stripVTControlCharacters } from 'node:util';

export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Files leave out any part at any depth, so a part that is missing or of the wrong type reads as empty. */
export function objectOf(value: unknown): JsonObject {
  return isObject(value) ? value : {};
}

export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function textOf(value: unknown): string {
  return typeof value === 'string' || typeof value === 'number' ? String(value).trim() : '';
}

/** A name as one normalised line, so that it matches however it was pasted, and holds no terminal escape codes. */
export function nameOf(value: unknown): string {
  const text = textOf(value);
  if (!/[^ -~]/.test(text)) return text;
  return stripVTControlCharacters(text)
    .replace(/[\p{Cc}\s]+/gu, ' ')
    .replaceAll('\u200b', '')
    .normalize()
    .trim();
}
