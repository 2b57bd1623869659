import { setTimeout as sleep } from 'node:timers/promises';
import { type Environment, LIMITS } from '@aviso/contracts';
import type { ProfileEvent } from '@aviso/profiles';
import { cutItems, cutMembers } from '@aviso/raw-json';
import { type Api, ApiError, type Query } from '../client/api';
import { note } from '../client/terminal';

export interface FeedEvent extends ProfileEvent {
  readonly acceptedAt: string;
}

export interface Page {
  readonly events: FeedEvent[];
  readonly cursor: string;
  readonly hasMore: boolean;
}

interface PageJson {
  readonly data: {
    readonly id: string;
    readonly type: string;
    readonly tenant_id: string;
    readonly environment: Environment;
    readonly subject: string | null;
    readonly occurred_at: string;
    readonly accepted_at: string;
  }[];
  readonly next_cursor: string;
  readonly has_more: boolean;
}

const POLL_MS = 250;
const OUTAGE_POLL_MS = 1000;
/** Finds the feed's end without comparing this machine's clock with Aviso's. */
const AFTER_EVERYTHING = '9000-01-01T00:00:00Z';

export class Feed {
  constructor(
    private readonly api: Api,
    private readonly types: string | undefined,
    private readonly signal: AbortSignal,
  ) {}

  /** The first page. A failure here is more likely a wrong address than an outage, so it is not waited out. */
  open(since = AFTER_EVERYTHING): Promise<Page> {
    return this.read({ since });
  }

  /** Every event from this page on, until the signal aborts. */
  async *follow(first: Page): AsyncGenerator<FeedEvent> {
    for (let page = first; ; page = await this.readAfter(page.cursor)) {
      yield* page.events;
      if (!page.hasMore) await sleep(POLL_MS, undefined, { signal: this.signal });
    }
  }

  private async readAfter(cursor: string): Promise<Page> {
    for (let isDown = false; ; isDown = true) {
      try {
        const page = await this.read({ cursor });
        if (isDown) note('Aviso is back.');
        return page;
      } catch (error) {
        if (!(error instanceof ApiError && error.isOutage)) throw error;
        if (!isDown) note(`Waiting for Aviso, to go on from the same place. ${error.message}`);
        await sleep(OUTAGE_POLL_MS, undefined, { signal: this.signal });
      }
    }
  }

  private async read(from: Query): Promise<Page> {
    const query = { ...from, types: this.types, limit: LIMITS.pageSize };
    const bytes = await this.api.bytes('GET', '/v1/feed', { query, signal: this.signal });
    const page = JSON.parse(bytes.toString()) as PageJson;
    const payloads = cutItems(dataOf(bytes)).map((item) => dataOf(item.bytes));
    const events = page.data.map((event, index) => ({
      id: event.id,
      type: event.type,
      tenantId: event.tenant_id,
      environment: event.environment,
      subject: event.subject,
      occurredAtMs: Date.parse(event.occurred_at),
      acceptedAt: event.accepted_at,
      data: payloads[index] as Buffer,
    }));
    return { events, cursor: page.next_cursor, hasMore: page.has_more };
  }
}

function dataOf(object: Buffer): Buffer {
  const member = cutMembers(object).find(({ name }) => name === 'data');
  if (!member) throw new Error("The answer is not Aviso's feed. Is --url right?");
  return member.bytes;
}
