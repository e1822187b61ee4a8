import { NativeSelect, TextInput } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import type { Schemas } from '../../api/client.ts';
import { formatRelative } from '../../format/time.ts';

type Topic = Schemas['SourceTest']['devices'][number];

interface Props {
  topics: Topic[];
  /** The one that is being reconnected. */
  source?: Schemas['PolledSource'];
  name: string;
  error?: string;
}

/** No topic can be this. */
const OTHER = '#';

function optionOf({ id, sourceId, lastSeenAt, needsKey }: Topic, ownSourceId?: string) {
  const disabled = sourceId !== null && sourceId !== ownSourceId;
  const state = needsKey ? 'needs its encryption key' : lastSeenAt && `seen ${formatRelative(lastSeenAt)}`;
  return { value: id, label: [id, disabled ? 'added already' : state].filter(Boolean).join(' · '), disabled };
}

/** Nothing is chosen at first, since the other topics are other people's phones. */
export function TopicField({ topics, source, ...field }: Props): ReactNode {
  const isListed = topics.some(({ id }) => id === source?.device);
  const [choice, setChoice] = useState(isListed ? source?.device : source || topics.length === 0 ? OTHER : '');
  return (
    <>
      {topics.length > 0 && (
        <NativeSelect
          label="The phone that you carry"
          required
          autoFocus
          value={choice}
          onChange={({ target }) => setChoice(target.value)}
          data={[
            { value: '', label: 'Choose its topic', disabled: true },
            ...topics.map((topic) => optionOf(topic, source?.id)),
            { value: OTHER, label: 'Another topic' },
          ]}
          {...(choice !== OTHER && field)}
        />
      )}
      {choice === OTHER && (
        <TextInput
          label="Topic"
          description={`${topics.length === 0 ? 'No phone was found under owntracks/. ' : ''}Enter the topic that the app publishes to, with the same capitals.`}
          placeholder="owntracks/user/phone"
          required
          autoFocus={topics.length === 0}
          autoCapitalize="none"
          defaultValue={source?.device}
          {...field}
        />
      )}
    </>
  );
}
