import { type Actor, isBarredByRole, may } from '@aviso/access';
import { Clock } from '@aviso/clock';
import { type Realm, Refusal } from '@aviso/contracts';
import { withOpenUrls } from '@aviso/endpoints';
import { Database } from '@aviso/postgres';
import { type PageQuery, pageSize, readCursor, toPage } from '@aviso/rest';
import { Settings } from '@aviso/settings';
import { Vault } from '@aviso/vault';
import { Injectable } from '@nestjs/common';
import type { SelectQueryBuilder } from 'typeorm';
import { type ChangePage, type ChangeQuery, readChanges } from './changes';
import { type EndpointPage, type EndpointView, presentEndpoint } from './responses';
import { ENDPOINT_EVENTS } from './stream/endpoint-events';
import { EndpointRow, fromEndpointRow } from './stream/endpoint.entity';
import { readSnapshot } from './stream/snapshot';

/** A cursor holds a creation time as well as an id, because ids that came from another system do not sort by age. */
const ENDPOINT_CURSOR = /^\d{1,13} [\w-]{1,64}$/;

/** Reads a realm's endpoints and their changes. */
@Injectable()
export class EndpointQueries {
  constructor(
    private readonly settings: Settings,
    private readonly database: Database,
    private readonly vault: Vault,
    private readonly clock: Clock,
  ) {}

  async get(actor: Actor, id: string): Promise<EndpointView> {
    return this.present(actor, await this.find(actor, id));
  }

  async all(actor: Actor): Promise<EndpointView[]> {
    return Promise.all((await this.of(actor).getMany()).map((row) => this.present(actor, row)));
  }

  async page(actor: Actor, query: PageQuery): Promise<EndpointPage> {
    const size = pageSize(query);
    const [afterMs = 0, afterId = ''] = readCursor(query, ENDPOINT_CURSOR)?.split(' ') ?? [];
    const rows = await this.of(actor)
      .andWhere('(created_at, id) > (:after, :afterId)', { after: new Date(Number(afterMs)), afterId })
      .limit(size + 1)
      .getMany();
    const page = toPage(rows, size, (row) => `${row.created_at.getTime()} ${row.id}`);
    return { ...page, data: await Promise.all(page.data.map((row) => this.present(actor, row))) };
  }

  /** Whether any of the realm's endpoints has this profile. */
  hasProfile({ tenantId, environment }: Realm, profile: string): Promise<boolean> {
    return this.database.orm.manager.existsBy(EndpointRow, { tenant_id: tenantId, environment, profile });
  }

  async changes(realm: Realm, id: string, query: ChangeQuery): Promise<ChangePage> {
    await this.demandOwnStream(realm, id);
    return readChanges(this.database, this.vault, id, query);
  }

  /**
   * A deleted endpoint has no row, but its changes can still be read. Its first event says whose it is, since an id
   * never passes to another realm.
   */
  private async demandOwnStream({ tenantId, environment }: Realm, id: string): Promise<void> {
    const [first] = await ENDPOINT_EVENTS.read(this.database, id, { limit: 1 });
    const identity = first?.type === 'created' ? first.data.identity : undefined;
    if (identity?.tenant_id !== tenantId || identity.environment !== environment)
      throw Refusal.notFound('endpoint');
  }

  private async present({ caller }: Actor, row: EndpointRow): Promise<EndpointView> {
    // A row from before the column existed has no version.
    const version = row.version ?? (await readSnapshot(this.database, row.id)).changedVersion;
    const view = presentEndpoint(this.vault, { endpoint: fromEndpointRow(row), version }, this.clock.nowMs());
    const hidesQuery = this.settings.strictScopes
      ? !may(caller, 'webhooks:write')
      : isBarredByRole(caller, 'webhooks:write');
    return hidesQuery ? withOpenUrls(view, row) : view;
  }

  private async find(realm: Realm, id: string): Promise<EndpointRow> {
    const row = await this.of(realm).andWhere({ id }).getOne();
    if (!row) throw Refusal.notFound('endpoint');
    return row;
  }

  private of({ tenantId, environment }: Realm): SelectQueryBuilder<EndpointRow> {
    return this.database.orm
      .createQueryBuilder(EndpointRow, 'endpoint')
      .where({ tenant_id: tenantId, environment })
      .orderBy({ 'endpoint.created_at': 'ASC', 'endpoint.id': 'ASC' });
  }
}
