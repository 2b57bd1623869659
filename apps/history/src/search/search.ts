import { type Actor, may } from '@aviso/access';
import type { Environment } from '@aviso/contracts';
import { findFeed } from '@aviso/ledger-core';
import { findKnownIds, type KnownId } from '@aviso/ledger-history';
import { Database } from '@aviso/postgres';
import { Injectable } from '@nestjs/common';
import { demandReader } from '../demand-reader';
import { spellingsOf } from './spellings';

/** An id is unique only within its tenant and environment, so a match names them. */
export interface Match extends KnownId {
  readonly tenant_id: string;
  readonly environment: Environment;
}

/** Tells what a text is the id of. Its shape cannot, since a provider chooses the ids of its events and documents. */
@Injectable()
export class Search {
  constructor(private readonly database: Database) {}

  async find(actor: Actor, text: string): Promise<{ data: Match[] }> {
    demandReader(actor);
    const feed = await findFeed(this.database, actor);
    const found = feed ? await findKnownIds(this.database, feed.id, spellingsOf(text)) : [];
    const visible = found.filter(({ kind }) => kind !== 'delivery' || may(actor.caller, 'webhooks:read'));
    const { tenantId: tenant_id, environment } = actor;
    return { data: visible.map((known) => ({ ...known, tenant_id, environment })) };
  }
}
