import type { Schemas } from '../../api/client.ts';
import type { paths } from '../../api/schema.d.ts';
import { type UploadOptions, uploadFile } from '../../api/upload.ts';

const PATH = '/api/v1/imports/history';

export type FileOptions = NonNullable<paths[typeof PATH]['post']['parameters']['query']>;

export function uploadHistory(file: File, options: FileOptions, upload: UploadOptions): Promise<Schemas['Import']> {
  return uploadFile(PATH, { name: file.name.slice(0, 200), ...options }, file, upload);
}
