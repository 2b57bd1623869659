import { type Actor, may } from '@aviso/access';
import { findFeed } from '@aviso/ledger-core';
import { findKnownIds, type KnownId } from '@aviso/ledger-history';
import { Database } from '@aviso/postgres';
import { Injectable } from '@nestjs/common';
import { demandReader } from '../demand-reader';
import { spellingsOf } from './spellings';

/** Tells what a text is the id of. Its shape cannot, since a provider chooses the ids of its events and documents. */
@Injectable()
export class Search {
  constructor(private readonly database: Database) {}

  async find(actor: Actor, text: string): Promise<{ data: KnownId[] }> {
    demandReader(actor);
    const feed = await findFeed(this.database, actor);
    const found = feed ? await findKnownIds(this.database, feed.id, spellingsOf(text)) : [];
    return { data: found.filter(({ kind }) => kind !== 'delivery' || may(actor.caller, 'webhooks:read')) };
  }
}
