import { type Realm, Refusal } from '@aviso/contracts';
import { Database } from '@aviso/database';
import { mapPage, type PageQuery, pageSize, readCursor, toPage } from '@aviso/rest';
import { Vault } from '@aviso/vault';
import { Injectable } from '@nestjs/common';
import type { SelectQueryBuilder } from 'typeorm';
import { type ChangePage, presentChange } from './changes';
import { type EndpointPage, type EndpointView, presentEndpoint } from './responses';
import { ENDPOINT_EVENTS } from './stream/endpoint-stream';
import { EndpointRow } from './stream/endpoint.entity';

/** A time and an id, since ids that were moved in do not sort by age. */
const ENDPOINT_POSITION = /^\d{1,13} [\w-]{1,64}$/;
const VERSION = /^\d{1,9}$/;

/** Every list is oldest first. */
@Injectable()
export class EndpointQueries {
  constructor(
    private readonly database: Database,
    private readonly vault: Vault,
  ) {}

  async get(realm: Realm, id: string): Promise<EndpointView> {
    return presentEndpoint(this.vault, await this.find(realm, id));
  }

  async all(realm: Realm): Promise<EndpointView[]> {
    return (await this.of(realm).getMany()).map((row) => presentEndpoint(this.vault, row));
  }

  async page(realm: Realm, query: PageQuery): Promise<EndpointPage> {
    const size = pageSize(query);
    const [afterMs = 0, afterId = ''] = readCursor(query, ENDPOINT_POSITION)?.split(' ') ?? [];
    const rows = await this.of(realm)
      .andWhere('(created_at, id) > (:after, :afterId)', { after: new Date(Number(afterMs)), afterId })
      .limit(size + 1)
      .getMany();
    const page = toPage(rows, size, (row) => `${row.created_at.getTime()} ${row.id}`);
    return mapPage(page, (row) => presentEndpoint(this.vault, row));
  }

  async changes(realm: Realm, id: string, query: PageQuery): Promise<ChangePage> {
    await this.find(realm, id);
    const size = pageSize(query);
    const afterVersion = Number(readCursor(query, VERSION) ?? 0);
    const events = await ENDPOINT_EVENTS.read(this.database, id, { afterVersion, limit: size + 1 });
    const page = toPage(events, size, (event) => String(event.version));
    return mapPage(page, (event) => presentChange(this.vault, event));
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
