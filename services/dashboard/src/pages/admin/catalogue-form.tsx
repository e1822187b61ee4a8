import { FileInput, TextInput } from '@mantine/core';
import { IconFileUpload } from '@tabler/icons-react';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { uploadFile } from '../../api/upload.ts';
import { useAction } from '../../ui/action.ts';
import { DialogForm } from '../../ui/dialog.tsx';
import type { Fields } from '../../ui/form.tsx';
import { UploadProgress } from '../../ui/upload-progress.tsx';

export const CATALOGUE_KEY = ['admin-catalogue'];

const MB = 1024 * 1024;

export function CatalogueForm({ maxBytes, close }: { maxBytes: number; close: () => void }): ReactNode {
  const [file, setFile] = useState<File | null>(null);
  const [share, setShare] = useState(0);
  const upload = useRef<AbortController>(null);
  useEffect(() => () => upload.current?.abort(), []);
  const action = useAction(
    async ({ optional }: Fields) => {
      if (!file) throw new Error('Choose a file first.');
      if (file.size > maxBytes) {
        throw new Error(`The limit is ${maxBytes / MB} MB. Load a larger file with “sojourn venues import”.`);
      }
      const name = optional('name') ?? file.name.slice(0, 200);
      upload.current = new AbortController();
      const query = { name, credit: optional('credit'), encoding: optional('encoding') };
      await uploadFile('/api/v1/admin/catalogue', query, file, { onProgress: setShare, signal: upload.current.signal });
    },
    { refreshes: [CATALOGUE_KEY], onDone: close },
  );
  return (
    <DialogForm action={action} submit="Load" close={close}>
      <FileInput
        label="File"
        placeholder="Choose a file"
        description="An OpenStreetMap extract (.osm.pbf), GeoJSON, or CSV with name, lat, lon and category."
        leftSection={<IconFileUpload size={18} aria-hidden />}
        value={file}
        onChange={setFile}
      />
      <TextInput
        {...action.field('name')}
        label="Name"
        description="It replaces what was loaded under this name in the same area."
        placeholder={file?.name}
      />
      {file && !/\.pbf$/i.test(file.name) && (
        <>
          <TextInput
            {...action.field('credit')}
            label="Credit"
            description="Shown with each venue, if its source asks."
          />
          <TextInput {...action.field('encoding')} label="Encoding" placeholder="UTF-8" />
        </>
      )}
      {action.isPending && <UploadProgress share={share} />}
    </DialogForm>
  );
}
