import { audit, type Caller, holdStaffStanding } from '@aviso/access';
import { CATALOGUE_NAMES, type EventType, shippedTypes } from '@aviso/catalogue';
import { LIMITS, oneOfRule, OPERATIONS_TENANT, type Realm, Refusal } from '@aviso/contracts';
import { Database, type Session, type UnitOfWork, unprepared } from '@aviso/postgres';
import { CATALOGUE_REALM } from '@aviso/directory';
import { eventTypeFault, type Filter } from '@aviso/patterns';
import { writeJson } from '@aviso/raw-json';
import { mapPage, type Page, pageSize, readCursor, toPage } from '@aviso/rest';
import { Settings } from '@aviso/settings';
import { Injectable } from '@nestjs/common';
import { type EntityManager, IsNull, Not } from 'typeorm';
import { bumpRevision, lockRealm } from '../revisions/revisions';
import { type WrittenEventType, readEntry } from './entry';
import { EventTypeRow } from './event-type.entity';
import { type Change, revise, type Revised } from './revise';
import { SchemaVetter } from './schema-vetter';
import type { EventTypesQuery, Warning } from './shapes';
import { filterWarnings, patternWarnings } from './warnings';

const CURSOR = /^[\w.-]+$/;
const BLANK = {
  catalogue: null,
  description: null,
  description_es: null,
  schema: null,
  sample: null,
  binding: false,
};

const READ_LISTED = unprepared<{ id: string; json: string | null }>(
  'SELECT id, coalesce(listed_entry, entry) AS json FROM subscriptions.event_types',
);

/** An event type, beside its JSON, in which numbers are as they were written. */
type Listed = EventType & { readonly json: string };

const idOf = ({ type }: { type: string }): string => type.toLowerCase();

/** The shipped event types that the operator has loaded, with the operator's own laid over them. */
@Injectable()
export class Catalogue {
  private readonly shipped: ReadonlyMap<string, Listed>;
  private readonly loaded: readonly string[];
  private readonly vetter = new SchemaVetter();

  constructor(
    private readonly database: Database,
    { catalogues }: Settings,
  ) {
    const loaded = [...catalogues, 'operations' as const];
    const entries = loaded.flatMap(shippedTypes);
    this.loaded = loaded;
    this.shipped = new Map(entries.map((entry) => [idOf(entry), { ...entry, json: JSON.stringify(entry) }]));
  }

  /** Lists event types in the order of their names. */
  async page(query: EventTypesQuery): Promise<Page<WrittenEventType>> {
    if (query.catalogue && oneOfRule(CATALOGUE_NAMES)(query.catalogue))
      throw Refusal.invalid([{ field: 'catalogue', message: `must be one of ${this.loaded.join(', ')}` }]);
    const after = readCursor(query, CURSOR) ?? '';
    const entries = (await this.all(this.database))
      .filter(({ catalogue }) =>
        query.catalogue ? catalogue === query.catalogue : catalogue !== 'operations',
      )
      .filter((entry) => idOf(entry) > after)
      .sort((one, other) => (idOf(one) < idOf(other) ? -1 : 1));
    return mapPage(toPage(entries, pageSize(query), idOf), ({ json }) => readEntry(json));
  }

  async find(type: string, manager?: EntityManager): Promise<WrittenEventType | null> {
    const id = idOf({ type });
    const row = await this.rowOf(id, manager);
    const json = row ? row.entry : this.shipped.get(id)?.json;
    return json ? readEntry(json) : null;
  }

  async get(type: string, manager?: EntityManager): Promise<WrittenEventType> {
    const entry = await this.find(type, manager);
    if (!entry) throw Refusal.notFound('event type');
    return entry;
  }

  /** A large schema takes longer to try than a transaction may idle. So it is tried first, and again if the type changed. */
  async put(caller: Caller, type: string, change: Change): Promise<WrittenEventType> {
    const message = eventTypeFault(type);
    if (message) throw Refusal.invalid([{ field: 'type', message }]);

    const id = idOf({ type });
    const read = async (manager?: EntityManager): Promise<string | undefined> =>
      (await this.rowOf(id, manager))?.entry ?? this.shipped.get(id)?.json;
    for (;;) {
      const before = await read();
      const revised = await revise(before ? readEntry(before) : { type, ...BLANK }, change, this.vetter);
      const isSaved = await this.change(caller, async (unit) => {
        const { manager } = unit;
        if ((await read(manager)) !== before) return false;
        if (!before) await checkRoom(manager);
        await save(manager, revised);
        const details = { binding: revised.entry.binding };
        await audit(unit, caller, { action: 'event_type.saved', target: revised.entry.type, details });
        return true;
      });
      if (isSaved) return revised.entry;
    }
  }

  delete(caller: Caller, type: string): Promise<void> {
    return this.change(caller, async (unit) => {
      const { manager } = unit;
      const entry = await this.get(type, manager);
      const id = idOf(entry);
      if (this.shipped.has(id)) await manager.save(EventTypeRow, { id, entry: null, binding_schema: null });
      else await manager.delete(EventTypeRow, { id });
      await audit(unit, caller, { action: 'event_type.deleted', target: entry.type });
    });
  }

  /**
   * Warns of an endpoint's patterns that match no known type, and of a filter that can match none of its types' events.
   * It looks only at what the request has `given`, and answers undefined if there is nothing to say.
   */
  async warnAbout(
    session: Session,
    realm: Realm,
    { events, filter }: { events: readonly string[]; filter: Filter | null },
    given: { events?: unknown; filter?: unknown },
  ): Promise<Warning[] | undefined> {
    const checksPatterns = Boolean(given.events) && events.length > 0;
    const checksFilter = filter !== null && (given.filter !== undefined || given.events !== undefined);
    if (!checksPatterns && !checksFilter) return undefined;

    const types = (await this.all(session)).filter(
      ({ catalogue }) => (catalogue === 'operations') === (realm.tenantId === OPERATIONS_TENANT),
    );
    const warnings = [
      ...(checksPatterns ? patternWarnings(events, types) : []),
      ...(checksFilter ? filterWarnings(filter, events, types) : []),
    ];
    return warnings.length > 0 ? warnings : undefined;
  }

  private rowOf(
    id: string,
    manager = this.database.orm.manager,
  ): Promise<Pick<EventTypeRow, 'entry'> | null> {
    return manager.findOne(EventTypeRow, { where: { id }, select: { id: true, entry: true } });
  }

  /** Every event type, without the schemas that are large. */
  private async all(session: Session): Promise<Listed[]> {
    const entries = new Map<string, Listed | null>(this.shipped);
    for (const { id, json } of await session.run(READ_LISTED))
      entries.set(id, json === null ? null : { ...(JSON.parse(json) as EventType), json });
    return [...entries.values()].filter((entry) => entry !== null);
  }

  /**
   * Runs one change of the catalogue at a time. Each gets a new revision, so that fan-out reloads the binding schemas
   * before it accepts another event.
   */
  private change<Result>(caller: Caller, work: (unit: UnitOfWork) => Promise<Result>): Promise<Result> {
    return this.database.unitOfWork(async (unit) => {
      await holdStaffStanding(unit, caller);
      await lockRealm(unit, CATALOGUE_REALM);
      await bumpRevision(unit, CATALOGUE_REALM);
      return work(unit);
    });
  }
}

async function checkRoom(manager: EntityManager): Promise<void> {
  if ((await manager.countBy(EventTypeRow, { entry: Not(IsNull()) })) < LIMITS.eventTypes) return;
  const detail = `The catalogue may hold ${LIMITS.eventTypes} types of your own.`;
  throw new Refusal('conflict', 'too_many_event_types', detail);
}

async function save(manager: EntityManager, { entry, bindingSchema }: Revised): Promise<void> {
  const id = idOf(entry);
  await manager.upsert(EventTypeRow, { id, entry: writeJson(entry), binding_schema: bindingSchema }, ['id']);
  if ((entry.schema?.bytes.length ?? 0) <= LIMITS.smallSchemaBytes) return;
  const listed_entry = writeJson({ ...entry, schema: null, schema_omitted: true });
  await manager.update(EventTypeRow, { id }, { listed_entry });
}
