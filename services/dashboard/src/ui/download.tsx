import { Button } from '@mantine/core';
import { IconDownload } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { body } from '../api/client.ts';
import { useAction } from './action.ts';
import { notifyFailure } from './notify.ts';

/** Some browsers read the file only once the user has said where it goes. */
const KEPT_MS = 5 * 60_000;

/** A call of the API with `parseAs: 'blob'`. */
type FileRequest = () => Promise<{ data?: Blob; error?: unknown; response: Response }>;

async function saveFile(request: FileRequest): Promise<void> {
  const reply = request();
  const href = URL.createObjectURL(await body(reply));
  const disposition = (await reply).response.headers.get('content-disposition') ?? '';
  const download = /filename="(.+)"/.exec(disposition)?.[1] ?? '';
  Object.assign(document.createElement('a'), { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
}

/** Fetches a whole file before saving it, as a plain link would fail without a word. */
export function useDownload(): { start(request: FileRequest): void; isPending: boolean } {
  const { mutateAsync, isPending } = useAction(saveFile);
  const explain = ({ message }: Error): void => notifyFailure(new Error(`Nothing was downloaded. ${message}`));
  return { start: (request) => void mutateAsync(request).catch(explain), isPending };
}

export function DownloadButton({ request }: { request: FileRequest }): ReactNode {
  const { start, isPending } = useDownload();
  return (
    <Button
      variant="default"
      leftSection={<IconDownload size={18} aria-hidden />}
      loading={isPending}
      onClick={() => start(request)}
    >
      Download
    </Button>
  );
}
