import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { crc32, deflateRawSync } from 'node:zlib';
import { InputError } from '@sojourn/runtime/errors';
import { afterAll, expect } from 'vitest';
import { readFile } from '../src/files/read.ts';

const folder = mkdtempSync(join(tmpdir(), 'sojourn-files-'));
export const path = join(folder, 'file');
afterAll(() => rmSync(folder, { recursive: true }));

export async function read(content, options) {
  if (content !== undefined)
    writeFileSync(path, typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content));
  const all = { fixes: [], places: [], skipped: [] };
  for await (const { fixes, places, skipped } of readFile(path, options, 'file')) {
    all.fixes.push(...fixes);
    all.places.push(...places);
    all.skipped = skipped;
  }
  return all;
}

export async function refusal(content, options) {
  const error = await read(content, options).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  return error.message;
}

export function zip(files) {
  const [bodies, directory] = [[], []];
  for (const [name, text] of Object.entries(files)) {
    const packed = deflateRawSync(text);
    const common = Buffer.alloc(26);
    common.writeUInt16LE(8, 4);
    for (const [at, value] of [crc32(text), packed.length, text.length, name.length].entries())
      common.writeUInt32LE(value, 10 + 4 * at);
    const tail = Buffer.alloc(14);
    tail.writeUInt32LE(Buffer.concat(bodies).length, 10);
    bodies.push(Buffer.from('PK\x03\x04'), common, Buffer.from(name), packed);
    directory.push(Buffer.from('PK\x01\x02\0\0'), common, tail, Buffer.from(name));
  }
  const end = Buffer.alloc(18);
  end.writeUInt16LE(Object.keys(files).length, 6);
  end.writeUInt32LE(Buffer.concat(directory).length, 8);
  end.writeUInt32LE(Buffer.concat(bodies).length, 12);
  return Buffer.concat([...bodies, ...directory, Buffer.from('PK\x05\x06'), end]);
}
