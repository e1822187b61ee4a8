import { body } from './client.ts';

export interface UploadOptions {
  onProgress: (share: number) => void;
  signal: AbortSignal;
}

/** By XMLHttpRequest, because `fetch` tells nothing of an upload's progress. Empty parameters are left out. */
export function uploadFile<Reply>(
  path: string,
  query: Record<string, string | undefined>,
  file: File,
  { onProgress, signal }: UploadOptions,
): Promise<Reply> {
  const given = Object.entries(query).flatMap(([name, value]) => (value ? [[name, value]] : []));
  const request = Object.assign(new XMLHttpRequest(), { responseType: 'json' });
  request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / (total || 1));
  signal.addEventListener('abort', () => request.abort());
  return body<Reply>(
    new Promise((resolve, reject) => {
      request.onload = () => {
        const { response: answer, status } = request;
        resolve({ data: answer, error: answer, response: new Response(null, { status }) });
      };
      request.onerror = () => reject(new Error());
      request.onabort = () => reject(new DOMException('The upload was cancelled.', 'AbortError'));
      request.open('POST', `${path}?${new URLSearchParams(given)}`);
      request.setRequestHeader('content-type', 'application/octet-stream');
      request.send(file);
    }),
  );
}
