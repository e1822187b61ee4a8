import { Text } from '@mantine/core';
import { IconChevronRight } from '@tabler/icons-react';
import { useInfiniteQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { api, body } from '../../../api/client.ts';
import { VISITS_KEY } from '../../../api/keys.ts';
import { pagedOptions } from '../../../api/paged.ts';
import { formatDate } from '../../../format/time.ts';
import { Section } from '../../../map/map-page.tsx';
import { Loaded, ShowMore } from '../../../ui/states.tsx';
import { timelineLink } from '../../timeline/link.ts';
import type { Visit } from '../../timeline/queries.ts';
import { spanOfVisit, statusLabelOf } from '../../timeline/visit-words.ts';
import classes from '../places.module.css';

const PAGE_LENGTH = 20;

function VisitRow({ visit }: { visit: Visit }): ReactNode {
  const { timeZone } = visit.place;
  const day = formatDate(visit.arrivedAt, timeZone);
  return (
    <li>
      <Link href={timelineLink(visit)} className={classes.row}>
        <span className={classes.words}>
          <span className={classes.name}>{day}</span>
          <span className={classes.detail}>{spanOfVisit(visit, { day, timeZone })}</span>
          {visit.note && (
            <Text span size="sm" fs="italic" truncate>
              {visit.note}
            </Text>
          )}
        </span>
        <span className={classes.detail}>{statusLabelOf(visit)}</span>
        <IconChevronRight size={16} aria-hidden />
      </Link>
    </li>
  );
}

export function VisitList({ placeId }: { placeId: string }): ReactNode {
  const visits = useInfiniteQuery(
    pagedOptions([...VISITS_KEY, 'at', placeId], (cursor, signal) =>
      body(api.GET('/api/v1/visits', { params: { query: { placeId, cursor, limit: PAGE_LENGTH } }, signal })),
    ),
  );
  const list = (items: Visit[]): ReactNode =>
    items.length > 0 && (
      <Section title="Latest visits">
        <ol className={classes.rows}>
          {items.map((visit) => (
            <VisitRow key={visit.id} visit={visit} />
          ))}
        </ol>
        <ShowMore query={visits} />
      </Section>
    );
  return <Loaded query={visits}>{list}</Loaded>;
}
