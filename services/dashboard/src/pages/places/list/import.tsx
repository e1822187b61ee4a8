import { Alert, Button, FileButton, NativeSelect, Stack, Text } from '@mantine/core';
import { IconFileUpload } from '@tabler/icons-react';
import { type ReactNode, useMemo } from 'react';
import { ApiError, api, body, type Schemas } from '../../../api/client.ts';
import { PLACES_KEY } from '../../../api/keys.ts';
import { formatCount } from '../../../format/amounts.ts';
import { MapView } from '../../../map/map-view.tsx';
import { useAction } from '../../../ui/action.ts';
import { DialogForm } from '../../../ui/dialog.tsx';
import { type Fields, Problem } from '../../../ui/form.tsx';
import { notify } from '../../../ui/notify.ts';
import { addedWords } from '../added-words.ts';
import { onMap, type Place } from '../modes.ts';
import { TakeoverNote } from '../takeover-note.tsx';

const NAMES_SHOWN = 5;
const ENCODINGS = ['utf-8', 'utf-16', 'windows-1252', 'windows-1250', 'windows-1251', 'shift_jis', 'gb18030', 'euc-kr'];

interface Upload {
  file: File;
  encoding?: string;
}

type FileRequest = {
  params: { query: { name: string; encoding?: string } };
  body: File;
  bodySerializer: () => File;
  headers: Record<string, string>;
};

/** The file itself is the body, not JSON. */
function requestOf({ file, encoding }: Upload): FileRequest {
  const headers = { 'content-type': 'application/octet-stream' };
  return {
    params: { query: { name: file.name.slice(0, 200), encoding } },
    body: file,
    bodySerializer: () => file,
    headers,
  };
}

function Preview({ items, skipped }: { items: Schemas['PlaceDraft'][]; skipped: Schemas['Skipped'][] }): ReactNode {
  const places = useMemo(() => items.map((place, index) => onMap({ ...place, id: String(index) })), [items]);
  const names = items.slice(0, NAMES_SHOWN).map(({ name }) => name);
  return (
    <>
      <MapView label="The places in the file" inset height={200} places={places} fit={places} />
      <Text size="sm" role="status">
        <b>{formatCount(items.length, 'place')}:</b> {names.join(', ')}
        {items.length > names.length && ` and ${items.length - names.length} more`}
      </Text>
      {skipped.length > 0 && (
        <Alert color="gray" p="sm">
          {skipped.map(({ what, reason, count, first }) => (
            <div key={`${what} ${reason}`}>
              Skipped {count} of the {what}: {reason}
              {first && ` (first at ${first})`}
            </div>
          ))}
        </Alert>
      )}
    </>
  );
}

export function ImportPlaces({ close, onAdded }: { close: () => void; onAdded: (places: Place[]) => void }): ReactNode {
  const preview = useAction((upload: Upload) => body(api.POST('/api/v1/imports/places/preview', requestOf(upload))));
  const upload = preview.variables;
  const add = useAction((_: Fields) => body(api.POST('/api/v1/imports/places', requestOf(upload as Upload))), {
    refreshes: [PLACES_KEY],
    onDone({ items, alreadyThere }) {
      notify(addedWords(items.length, alreadyThere));
      onAdded(items);
      close();
    },
  });
  const needsEncoding = upload?.encoding || (preview.error instanceof ApiError && preview.error.field === 'encoding');
  return (
    <Stack>
      <Text size="sm" c="dimmed">
        CSV with a name, latitude and longitude, or GeoJSON, GPX, KML or another app’s export. You see the places before
        they are added.
      </Text>
      <FileButton onChange={(file) => file && preview.mutate({ file })}>
        {(props) => (
          <Button
            variant="default"
            leftSection={<IconFileUpload size={18} aria-hidden />}
            loading={preview.isPending}
            {...props}
          >
            {upload?.file.name ?? 'Choose a file'}
          </Button>
        )}
      </FileButton>
      {preview.error && <Problem>{preview.error.message}</Problem>}
      {upload && needsEncoding && (
        <NativeSelect
          label="Encoding"
          data={ENCODINGS}
          value={upload.encoding}
          onChange={({ currentTarget }) => preview.mutate({ ...upload, encoding: currentTarget.value })}
        />
      )}
      {preview.data && (
        <DialogForm action={add} submit={`Add ${formatCount(preview.data.items.length, 'place')}`} close={close}>
          <Preview {...preview.data} />
          <TakeoverNote />
        </DialogForm>
      )}
    </Stack>
  );
}
