import { Autocomplete, FileInput, NativeSelect, Stack, TextInput } from '@mantine/core';
import { IconFileUpload } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { useAction } from '../../ui/action.ts';
import { DialogForm } from '../../ui/dialog.tsx';
import { type Fields, Problem } from '../../ui/form.tsx';
import { Loaded } from '../../ui/states.tsx';
import { UploadProgress } from '../../ui/upload-progress.tsx';
import { historySettingsQuery, journalQuery } from '../journal/queries.ts';
import { type Choice, Keeping, saveChoice } from './keeping.tsx';
import { type FileOptions, uploadHistory } from './upload.ts';

export const IMPORTS_KEY = ['imports'];

const MB = 1024 * 1024;
const ZONES = Intl.supportedValuesOf('timeZone');
const DATE_ORDERS = [
  { value: '', label: 'Work it out from the file' },
  { value: 'dmy', label: 'Day first: 31/01/2024' },
  { value: 'mdy', label: 'Month first: 01/31/2024' },
  { value: 'ymd', label: 'Year first: 24/01/31' },
];

/** The last upload, kept so that the user need not choose the file again to retry it with an option. */
export interface Sent {
  jobId: string;
  file: File;
  options: FileOptions;
}

interface ImportFormProps {
  maxBytes: number;
  /** Why the last try failed. Only then are the options offered: most files need none. */
  problem?: string;
  last?: Sent;
  onSent: (sent: Sent) => void;
  close: () => void;
}

type OptionsProps = FileOptions & { bind: (name: string) => { name: string; error?: string } };

function Options({ timeZone, dateOrder, encoding, bind }: OptionsProps): ReactNode {
  return (
    <Stack gap="sm">
      <Autocomplete
        {...bind('timeZone')}
        label="Time zone"
        description="For times that name none."
        placeholder="Such as Europe/Berlin"
        data={ZONES}
        limit={6}
        defaultValue={timeZone}
      />
      <NativeSelect {...bind('dateOrder')} label="Date order" data={DATE_ORDERS} defaultValue={dateOrder} />
      <TextInput {...bind('encoding')} label="Encoding" placeholder="UTF-8" defaultValue={encoding} />
    </Stack>
  );
}

export function ImportForm({ maxBytes, problem, last, onSent, close }: ImportFormProps): ReactNode {
  const [file, setFile] = useState(last?.file ?? null);
  const [share, setShare] = useState(0);
  const [choice, setChoice] = useState<Choice>({ history: false, journal: false });
  const history = useQuery(historySettingsQuery);
  const journal = useQuery(journalQuery);
  const upload = useRef<AbortController>(null);
  useEffect(() => () => upload.current?.abort(), []);
  const action = useAction(
    async ({ optional }: Fields) => {
      if (!file) throw new Error('Choose a file first.');
      if (file.size > maxBytes) throw new Error(`The limit is ${maxBytes / MB} MB. Send the file as zip or gzip.`);
      const dateOrder = optional('dateOrder') as FileOptions['dateOrder'];
      const options = { timeZone: optional('timeZone'), dateOrder, encoding: optional('encoding') };
      upload.current = new AbortController();
      await saveChoice(choice);
      if (upload.current.signal.aborted) return;
      const { id } = await uploadHistory(file, options, { onProgress: setShare, signal: upload.current.signal });
      onSent({ jobId: id, file, options });
    },
    { refreshes: [IMPORTS_KEY], onDone: close },
  );
  return (
    <DialogForm action={action} submit="Import" close={close}>
      {problem && action.isIdle && <Problem>{problem}</Problem>}
      <FileInput
        label="File"
        placeholder="Choose a file"
        description="A Swarm, Google Timeline or Takeout export, OwnTracks .rec, GPX, KML, KMZ, TCX, FIT, GeoJSON or CSV, zipped or not."
        leftSection={<IconFileUpload size={18} aria-hidden />}
        value={file}
        onChange={setFile}
      />
      {problem && <Options {...last?.options} bind={action.field} />}
      <Loaded query={journal}>
        {({ keep }) => (
          <Loaded query={history}>
            {(settings) => (
              <Keeping history={settings} keepsJournal={keep === true} choice={choice} onChange={setChoice} />
            )}
          </Loaded>
        )}
      </Loaded>
      {action.isPending && <UploadProgress share={share} />}
    </DialogForm>
  );
}
