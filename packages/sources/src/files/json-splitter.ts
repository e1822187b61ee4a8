import { InputError } from '@sojourn/runtime/errors';
import { LIMITS, TOO_DEEP, TOO_LONG, TOO_MANY } from './limits.ts';

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const COMMA = 0x2c;
const NEWLINE = 0x0a;
const OPEN_LIST = 0x5b;
const CLOSE_LIST = 0x5d;
const OPEN_OBJECT = 0x7b;
const CLOSE_OBJECT = 0x7d;
const KEY_BEFORE_LIST = /"(\w+)"\s*:\s*\[$/;
const ADVICE = 'Look for a missing or extra comma, a comment, NaN, or a wrong quote.';
const KEY_WITHIN_CHARACTERS = 200;

export interface JsonHandler {
  /** Whether the list under this key of a top-level object may be too long to hold. */
  streams(key: string): boolean;
  /** The next members of a streamed list. A top-level list is always streamed, and its key is empty. */
  members(values: unknown[], key: string): void;
  /** A top-level object, with its streamed lists empty. There may be several, as in JSON Lines. */
  root(value: unknown): void;
}

/**
 * Cuts JSON of any length between the members of its long lists, and leaves the parsing and checking of every piece to
 * `JSON.parse`. That is several times faster than a parser that hands each token to JavaScript.
 */
export class JsonSplitter {
  readonly #handler: JsonHandler;
  readonly #mostHeld: number;
  #depth = 0;
  #inString = false;
  /** 1 where the last chunk ended in a backslash. */
  #escaped = 0;
  #line = 1;
  /** Commas and brackets in the text that is not yet parsed. */
  #values = 0;
  #valuesOutside = 0;
  /** The text outside streamed lists, and the text of the open list that is not yet parsed. */
  #outside = { text: '', line: 1 };
  #list: { key: string; depth: number; text: string; line: number } | undefined;

  /** `mostHeld` is how many characters may wait for the end of their record. */
  constructor(handler: JsonHandler, mostHeld = LIMITS.valueCharacters) {
    this.#mostHeld = mostHeld;
    this.#handler = handler;
  }

  write(chunk: string): void {
    let from = 0;
    let lastComma = -1;
    let lastCommaLine = 0;
    let at = this.#inString ? this.#endOfString(chunk, this.#escaped) + 1 : 0;
    for (; at < chunk.length; at++) {
      const code = chunk.charCodeAt(at);
      if (code < QUOTE) {
        if (code === NEWLINE) this.#line++;
      } else if (code === QUOTE) {
        at = this.#endOfString(chunk, at + 1);
      } else if (code === COMMA) {
        this.#values++;
        if (this.#depth !== this.#list?.depth) continue;
        lastComma = at;
        lastCommaLine = this.#line;
      } else if (code === OPEN_OBJECT || code === OPEN_LIST) {
        this.#values++;
        if (++this.#depth > LIMITS.nesting) throw refusal(this.#line, TOO_DEEP);
        if (this.#list || code !== OPEN_LIST || this.#depth > 2) continue;
        this.#openList(chunk.slice(from, at + 1));
        from = at + 1;
      } else if (code === CLOSE_OBJECT || code === CLOSE_LIST) {
        if (this.#depth-- === this.#list?.depth) {
          this.#parseMembers(chunk.slice(from, at), this.#line);
          this.#list = undefined;
          from = at;
          lastComma = -1;
        }
        if (this.#depth > 0) continue;
        this.#parseRoot(chunk.slice(from, at + 1));
        from = at + 1;
      }
    }
    if (lastComma >= 0) this.#parseMembers(chunk.slice(from, lastComma), lastCommaLine);
    const pending = this.#list ?? this.#outside;
    pending.text += chunk.slice(lastComma >= 0 ? lastComma + 1 : from);
    if (pending.text.length > this.#mostHeld) throw refusal(pending.line, TOO_LONG);
    if (this.#values > LIMITS.recordValues) throw refusal(pending.line, TOO_MANY);
  }

  end(): void {
    if (this.#depth > 0) throw refusal(this.#line, 'the JSON stops before its end. The file may be cut short.');
    if (this.#outside.text.trim() !== '') throw refusal(this.#line, 'other text follows the end of the JSON.');
  }

  #endOfString(chunk: string, from: number): number {
    let at = from;
    for (; at < chunk.length; at++) {
      const code = chunk.charCodeAt(at);
      if (code === QUOTE) break;
      if (code === BACKSLASH) at++;
    }
    this.#inString = at >= chunk.length;
    this.#escaped = at - chunk.length;
    return at;
  }

  #openList(text: string): void {
    this.#outside.text += text;
    const key = this.#depth === 1 ? '' : KEY_BEFORE_LIST.exec(this.#tail(text))?.[1];
    if (key === undefined || (key !== '' && !this.#handler.streams(key))) return;
    this.#valuesOutside = this.#values;
    this.#list = { key, depth: this.#depth, text: '', line: this.#line };
  }

  #tail(latest: string): string {
    // Reading the joined text copies all of it, so that is done only where a chunk's edge may have cut the key.
    const isWhole = /[\]},{]/.test(latest.slice(-KEY_WITHIN_CHARACTERS));
    return (isWhole ? latest : this.#outside.text).slice(-KEY_WITHIN_CHARACTERS);
  }

  #parseMembers(text: string, endLine: number): void {
    const list = this.#list;
    if (!list) return;
    const values = parse(`[${list.text}${text}]`, list.line, endLine) as unknown[];
    list.text = '';
    this.#values = this.#valuesOutside;
    list.line = endLine;
    this.#handler.members(values, list.key);
  }

  #parseRoot(text: string): void {
    const value = parse(this.#outside.text + text, this.#outside.line, this.#line);
    this.#outside = { text: '', line: this.#line };
    this.#values = 0;
    if (!Array.isArray(value)) this.#handler.root(value);
  }
}

function parse(text: string, firstLine: number, lastLine: number): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    // The engine's message quotes the file, which may hold a password, so only the position is taken from it.
    const position = /at position (\d+)/.exec(String(error))?.[1];
    const isWhole = text.split('\n').length - 1 === lastLine - firstLine;
    if (position && isWhole) {
      throw refusal(firstLine + text.slice(0, +position).split('\n').length - 1, `this is not valid JSON. ${ADVICE}`);
    }
    throw refusal(
      firstLine,
      `this is not valid JSON${lastLine > firstLine ? `, here or by line ${lastLine}` : ''}. ${ADVICE}`,
    );
  }
}

function refusal(line: number, problem: string): InputError {
  return new InputError(`line ${line}: ${problem}`);
}
