import { body, type Schemas } from '../../api/client.ts';
import type { paths } from '../../api/schema.d.ts';

const PATH = '/api/v1/imports/history';

export type FileOptions = NonNullable<paths[typeof PATH]['post']['parameters']['query']>;

interface UploadOptions {
  onProgress: (share: number) => void;
  signal: AbortSignal;
}

/** By XMLHttpRequest, because `fetch` tells nothing of an upload's progress. */
export function uploadHistory(
  file: File,
  options: FileOptions,
  { onProgress, signal }: UploadOptions,
): Promise<Schemas['Import']> {
  const given = Object.entries({ name: file.name.slice(0, 200), ...options }).filter(([, value]) => value);
  const request = Object.assign(new XMLHttpRequest(), { responseType: 'json' });
  request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / (total || 1));
  signal.addEventListener('abort', () => request.abort());
  return body<Schemas['Import']>(
    new Promise((resolve, reject) => {
      request.onload = () => {
        const { response: answer, status } = request;
        resolve({ data: answer, error: answer, response: new Response(null, { status }) });
      };
      request.onerror = () => reject(new Error());
      request.onabort = () => reject(new DOMException('The upload was cancelled.', 'AbortError'));
      request.open('POST', `${PATH}?${new URLSearchParams(given)}`);
      request.setRequestHeader('content-type', 'application/octet-stream');
      request.send(file);
    }),
  );
}
