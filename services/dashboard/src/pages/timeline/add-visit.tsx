import { Select, Text, TextInput } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { searchText } from '@sojourn/core/text';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { api, body } from '../../api/client.ts';
import { useAction } from '../../ui/action.ts';
import { DialogForm } from '../../ui/dialog.tsx';
import type { Fields } from '../../ui/form.tsx';
import { placesQuery } from '../places/queries.ts';
import { TagsField } from '../tags/tags-field.tsx';
import { Credits } from '../venues/credits.tsx';
import { NoteField } from '../venues/note-field.tsx';
import { JOURNAL_KEYS } from '../venues/queries.ts';
import type { Visit } from './queries.ts';
import { meantTime } from './typed-time.ts';

/** Of places, and of venues. */
const MOST_OFFERED = 20;

interface Site {
  id: string;
  name: string;
  timeZone: string;
  town?: string | null;
  credit?: string | null;
}

/** One of the user's places or venues. */
function SiteField({ value, onChange }: { value?: Site; onChange: (site?: Site) => void }): ReactNode {
  const [typed, setTyped] = useState('');
  const [search] = useDebouncedValue(typed === value?.name ? '' : typed, 200);
  const query = { search, limit: MOST_OFFERED };
  const places = (useQuery(placesQuery).data ?? []).filter(
    ({ name, mode }) => mode !== 'private' && searchText(name).includes(searchText(search)),
  );
  const venues = useQuery({
    queryKey: ['own-venues', query],
    queryFn: async () => (await body(api.GET('/api/v1/venues', { params: { query } }))).items,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const found: Site[] = [...places.slice(0, MOST_OFFERED), ...(venues.data ?? [])];
  const sites = new Map([...(value ? [value] : []), ...found].map((site) => [site.id, site]));
  return (
    <>
      <Select
        label="Place or venue"
        placeholder="Type its name"
        nothingFoundMessage="None of yours has that name"
        required
        searchable
        allowDeselect={false}
        data={[...sites.values()].map(({ id, name }) => ({ value: id, label: name }))}
        filter={({ options }) => options}
        renderOption={({ option }) => [option.label, sites.get(option.value)?.town].filter(Boolean).join(' · ')}
        value={value?.id ?? null}
        onSearchChange={setTyped}
        onChange={(id) => onChange(sites.get(id ?? ''))}
      />
      <Credits venues={[...sites.values()]} showsTowns={found.some(({ town }) => town)} />
    </>
  );
}

interface AddVisitProps {
  /** As 2026-03-04. */
  day: string;
  onAdded: (visit: Visit) => void;
  close: () => void;
}

export function AddVisit({ day, onAdded, close }: AddVisitProps): ReactNode {
  const [site, setSite] = useState<Site>();
  const [tags, setTags] = useState<string[]>([]);
  const action = useAction(
    async ({ text }: Fields) => {
      if (!site) throw new Error('Choose a place or venue from the list.');
      const time = (name: string): string => meantTime(text(name), site.timeZone);
      const visit = {
        placeId: site.id,
        arrivedAt: time('arrivedAt'),
        leftAt: time('leftAt'),
        note: text('note'),
        tags,
      };
      return body(api.POST('/api/v1/visits', { body: visit }));
    },
    {
      refreshes: JOURNAL_KEYS,
      says: 'The visit is added.',
      onDone(visit) {
        close();
        onAdded(visit);
      },
    },
  );
  const timeField = { type: 'datetime-local', required: true };
  return (
    <DialogForm action={action} submit="Add visit" close={close}>
      <SiteField value={site} onChange={setSite} />
      <TextInput {...timeField} label="Arrived" defaultValue={`${day}T09:00`} {...action.field('arrivedAt')} />
      <TextInput
        {...timeField}
        label="Left"
        description={site ? `Both in ${site.timeZone} time.` : 'Both by the clock there.'}
        defaultValue={`${day}T10:00`}
        {...action.field('leftAt')}
      />
      <NoteField {...action.field('note')} />
      <TagsField value={tags} onChange={setTags} />
      <Text size="sm" c="dimmed">
        It counts in your hours. It gets no number, and is sent nowhere.
      </Text>
    </DialogForm>
  );
}
