import { type Realm, Refusal } from '@aviso/contracts';
import { findFeed } from '@aviso/ledger-core';
import {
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

/** Reads the latest event of each subject. */
@Injectable()
export class Subjects {
  constructor(private readonly database: Database) {}

  async find(realm: Realm, subject: string): Promise<SubjectState> {
    const [state] = (await this.only(realm, subject)).data;
    if (!state) throw Refusal.notFound('subject');
    return state;
  }

  async only(realm: Realm, subject: string): Promise<Page<SubjectState>> {
    const feed = await findFeed(this.database, realm);
    const state = feed && (await findSubject(this.database, feed.id, subject));
    return { data: state ? [state] : [], next_cursor: null };
  }

  async bySubject(realm: Realm, after: string, limit: number): Promise<Page<SubjectState>> {
    const feed = await findFeed(this.database, realm);
    return toPage(
      feed && (await listSubjects(this.database, feed.id, after, limit)),
      ({ subject }) => subject,
    );
  }

  async byTime(realm: Realm, filter: SubjectFilter, limit: number): Promise<Page<SubjectState>> {
    const feed = await findFeed(this.database, realm);
    return toPage(
      feed && (await listSubjectsByTime(this.database.planned, feed.id, filter, limit)),
      ({ occurredAt, subject }) => `${occurredAt.getTime()}:${subject}`,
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
