import { TagsInput } from '@mantine/core';
import { TAG_LIMITS } from '@sojourn/core/geo';
import { distinctTags } from '@sojourn/core/text';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { tagsQuery } from './queries.ts';

const MOST_OFFERED = 6;

interface TagsFieldProps {
  value: string[];
  onChange: (tags: string[]) => void;
  label?: string;
  description?: string;
  error?: string;
}

/** Offers the tags in use. What is typed counts once the field is left, so Save needs no Enter before it. */
export function TagsField({ onChange, label = 'Tags', ...field }: TagsFieldProps): ReactNode {
  const known = useQuery(tagsQuery);
  return (
    <TagsInput
      {...field}
      label={label}
      placeholder={field.value.length === 0 ? 'Such as client, sport' : undefined}
      data={known.data}
      limit={MOST_OFFERED}
      maxTags={TAG_LIMITS.count}
      maxLength={TAG_LIMITS.characters}
      splitChars={[',', ';']}
      // Opening upwards, the list never covers the button that saves.
      comboboxProps={{ position: 'top' }}
      onChange={(tags) => onChange(distinctTags(tags))}
    />
  );
}
