import { oneOfRule } from '@aviso/contracts';
import { detailsOfChange, type EndpointEvent, evolve, headersChangedBy } from '@aviso/endpoints';
import type { Session } from '@aviso/postgres';
import { OptionalField, PageOf, PageQuery, pageSize, readCursor, toPage } from '@aviso/rest';
import type { Vault } from '@aviso/vault';
import { ApiProperty } from '@nestjs/swagger';
import { ENDPOINT_EVENTS } from './stream/endpoint-events';
import { readSnapshot } from './stream/snapshot';

const ORDERS = ['oldest', 'newest'] as const;
const VERSION = /^\d{1,9}$/;

export class ChangeQuery extends PageQuery {
  @OptionalField(oneOfRule(ORDERS), {
    type: String,
    enum: ORDERS,
    default: 'oldest',
    description: 'Which come first.',
  })
  order?: (typeof ORDERS)[number];
}

class ChangedHeaders {
  @ApiProperty({ type: [String] }) added!: string[];
  @ApiProperty({ type: [String] }) changed!: string[];
  @ApiProperty({ type: [String] }) removed!: string[];
}

export class ChangeView {
  @ApiProperty({ type: 'integer', description: "Its place in the endpoint's stream, from 1." })
  version!: number;

  @ApiProperty({
    type: String,
    enum: ['created', 'edited', 'disabled', 'enabled', 'secret_rolled', 'secret_revealed', 'deleted'],
  })
  type!: EndpointEvent['type'];

  @ApiProperty({
    description:
      "A key's id, `oauth:` and a token's subject, `admin`, or `system` for what Aviso did itself. `panel:` comes first if it was through a panel link.",
  })
  actor!: string;

  @ApiProperty({ format: 'date-time' })
  occurred_at!: string;

  @ApiProperty({
    type: Object,
    description: "The new values. Never a secret, a header's value or a URL's query.",
  })
  data!: object;

  @ApiProperty({
    type: ChangedHeaders,
    required: false,
    description: 'For an edit of `headers`, their names.',
  })
  changed_headers?: ChangedHeaders;
}

export class ChangePage extends PageOf(ChangeView) {}

export async function readChanges(
  session: Session,
  vault: Vault,
  id: string,
  query: ChangeQuery,
): Promise<ChangePage> {
  const size = pageSize(query);
  const cursor = readCursor(query, VERSION);
  const pageOf = (changes: ChangeView[]): ChangePage =>
    toPage(changes, size, ({ version }) => String(version));
  if (query.order !== 'newest')
    return pageOf(await readRange(session, vault, id, Number(cursor ?? 0), size + 1));

  // A stream's versions have no gaps, so the newest of a page tells where its oldest is.
  const newest = cursor ? Math.max(Number(cursor) - 1, 0) : await ENDPOINT_EVENTS.lastVersion(session, id);
  const count = Math.min(size + 1, newest);
  return pageOf((await readRange(session, vault, id, newest - count, count)).reverse());
}

async function readRange(
  session: Session,
  vault: Vault,
  id: string,
  afterVersion: number,
  limit: number,
): Promise<ChangeView[]> {
  const events = await ENDPOINT_EVENTS.read(session, id, { afterVersion, limit });
  // An edit stores all of the headers, so only the state before it tells which of them it changed.
  const editsHeaders = events.some(({ type, data }) => type === 'edited' && 'sealed_headers' in data);
  let state = editsHeaders ? (await readSnapshot(session, id, afterVersion)).state : undefined;
  return events.map((event) => {
    const { version, type, actor, recordedAt } = event;
    const changed_headers = state?.endpoint && headersChangedBy(vault, event, state.endpoint);
    state &&= evolve(state, event);
    return {
      version,
      type,
      actor,
      occurred_at: recordedAt.toISOString(),
      data: detailsOfChange(vault, event),
      changed_headers,
    };
  });
}
