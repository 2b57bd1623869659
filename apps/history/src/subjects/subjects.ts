import { type Realm, Refusal } from '@aviso/contracts';
import { findFeed } from '@aviso/ledger-core';
import {
  type DocumentFilter,
  type SubjectFilter,
  findSubject,
  listSubjectsByTime,
  listSubjects,
  type SubjectPage,
  type SubjectState,
} from '@aviso/ledger-history';
import { Database } from '@aviso/postgres';
import { type Page, writeCursor } from '@aviso/rest';
import { Injectable } from '@nestjs/common';
import { originFilter } from '../origins';

/** Reads the latest event of each subject. */
@Injectable()
export class Subjects {
  constructor(private readonly database: Database) {}

  /**
   * A partner may have one subject from several taxpayers. With no `origin`, the subject names the realm's own document,
   * or else the only one. Aviso does not choose between two, since the caller would take one business's state for another's.
   */
  async find(realm: Realm, subject: string, origin?: string): Promise<SubjectState> {
    const feed = await findFeed(this.database, realm);
    const named = feed && (await findSubject(this.database, feed.id, subject, originFilter(realm, origin)));
    if (named) return named;
    const copies =
      feed && !origin ? await listSubjects(this.database, feed.id, { subject, after: '' }, 1) : undefined;
    if (copies?.hasMore) {
      const detail = 'Several taxpayers have a document with this subject. Name one with origin_tenant_id.';
      throw new Refusal('conflict', 'ambiguous_subject', detail);
    }
    if (!copies?.states[0]) throw Refusal.notFound('subject');
    return copies.states[0];
  }

  async bySubject(realm: Realm, filter: DocumentFilter, limit: number): Promise<Page<SubjectState>> {
    const feed = await findFeed(this.database, realm);
    return toPage(feed && (await listSubjects(this.database, feed.id, filter, limit)), ({ key }) => key);
  }

  async byTime(realm: Realm, filter: SubjectFilter, limit: number): Promise<Page<SubjectState>> {
    const feed = await findFeed(this.database, realm);
    return toPage(
      feed && (await listSubjectsByTime(this.database.planned, feed.id, filter, limit)),
      ({ occurredAt, key }) => `${occurredAt.getTime()}:${key}`,
    );
  }
}

function toPage(
  page: SubjectPage | undefined,
  positionOf: (state: SubjectState) => string,
): Page<SubjectState> {
  const last = page?.hasMore ? page.states.at(-1) : undefined;
  return { data: page?.states ?? [], next_cursor: last ? writeCursor(positionOf(last)) : null };
}
