import { randomBytes } from 'node:crypto';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Database } from '@aviso/postgres';
import { Kafka } from '@aviso/kafka';
import { type LocalKafka, type LocalPostgres, startKafka, startPostgres } from '@aviso/local-infra';
import { readSettings, type Settings } from '@aviso/settings';
import {
  Api,
  bodyOf,
  type Env,
  eventually,
  type Filling,
  fillLedger,
  freePort,
  Link,
  type Service,
  ServiceProcess,
  SERVICES,
} from '@aviso/testbed';
import { Client } from 'pg';
import { billingUrl, createOutbox } from './outbox';
import { PrivateServer } from './private-server';

export interface RigOptions {
  /** One process for each entry. By default, one of each service. */
  readonly services?: readonly (Service | readonly Service[])[];
  /** The root of the built checkout whose services run. By default it is this one. */
  readonly checkout?: string;
  /** Variables that override the rig's own. */
  readonly env?: Env;
  /** The PEM certificate of an authority that receivers' certificates may come from. */
  readonly outboundCa?: string;
  /** Puts a link between each process and PostgreSQL, which can be slowed, silenced or led to another server. */
  readonly hasLinks?: boolean;
  /** Gives the provider a database with an outbox table, which fan-out reads. */
  readonly hasOutbox?: boolean;
}

interface Parts {
  readonly folder: string;
  readonly links: readonly Link[];
  readonly postgres: PrivateServer<LocalPostgres>;
  readonly broker: PrivateServer<LocalKafka>;
  readonly processes: readonly ServiceProcess[];
  readonly env: Env;
  readonly database: Database;
  readonly billing: Database | undefined;
  readonly kafka: Kafka;
}

type Undo = () => Promise<unknown>;

/** A whole Aviso to measure: a PostgreSQL, a Kafka and a process per service, all on loopback and all its own. */
export class Rig {
  /** A temporary folder, which is removed when the rig stops. */
  readonly folder: string;
  /** With `hasLinks`: one for each process, in their order, and a last one for the rig's own connections. */
  readonly links: readonly Link[];
  readonly postgres: PrivateServer<LocalPostgres>;
  readonly broker: PrivateServer<LocalKafka>;
  readonly processes: readonly ServiceProcess[];
  /** The environment of its processes, which also suits any other `aviso` command. */
  readonly env: Env;
  readonly settings: Settings;
  /** The measurement's own connections. */
  readonly database: Database;
  readonly kafka: Kafka;
  readonly admin: Api;

  private readonly billingDatabase: Database | undefined;

  private constructor(parts: Parts) {
    this.billingDatabase = parts.billing;
    this.folder = parts.folder;
    this.links = parts.links;
    this.postgres = parts.postgres;
    this.broker = parts.broker;
    this.processes = parts.processes;
    this.env = parts.env;
    this.database = parts.database;
    this.kafka = parts.kafka;
    this.settings = readSettings(parts.env);
    this.admin = new Api((service) => this.process(service).url).withKey(this.settings.adminKey);
  }

  /** Starts a rig, runs `work`, and leaves nothing behind, also after a failure or Ctrl-C. */
  static async run<Result>(options: RigOptions, work: (rig: Rig) => Promise<Result>): Promise<Result> {
    const undo: Undo[] = [];
    process.setMaxListeners(0);
    const interrupted = new Promise<never>((_resolve, reject) => {
      for (const signal of ['SIGINT', 'SIGTERM'])
        process.once(signal, () => reject(new Error('Interrupted.')));
    });
    try {
      return await Promise.race([assemble(options, undo).then((parts) => work(new Rig(parts))), interrupted]);
    } finally {
      for (const step of undo.reverse()) await step();
    }
  }

  /** The provider's own connections to the database that has its outbox table. */
  get billing(): Database {
    if (!this.billingDatabase) throw new Error('This rig has no outbox table.');
    return this.billingDatabase;
  }

  replicas(service: Service): ServiceProcess[] {
    return this.processes.filter(({ services }) => services.includes(service));
  }

  process(service: Service): ServiceProcess {
    const [first] = this.replicas(service);
    if (!first) throw new Error(`This rig has no ${service} service.`);
    return first;
  }

  linkOf(process: ServiceProcess): Link {
    const link = this.links[this.processes.indexOf(process)];
    if (!link) throw new Error('This rig has no links.');
    return link;
  }

  /** Calls with the admin key, acting for a tenant in the live environment. */
  tenant(tenantId: string): Api {
    return this.admin.with({ 'aviso-tenant': tenantId, 'aviso-environment': 'live' });
  }

  /** Gives the endpoint's id. */
  async createEndpoint(tenantId: string, fields: { url: string } & Record<string, unknown>): Promise<string> {
    const { id }: { id: string } = bodyOf(await this.tenant(tenantId).post('/v1/endpoints', fields), 201);
    return id;
  }

  /**
   * Writes a history into the ledger directly. It then vacuums, as PostgreSQL would have done by itself while a real
   * history grew.
   */
  async fillLedger(...fillings: Filling[]): Promise<void> {
    const fill = (filling: Filling): Promise<void> =>
      this.withClient((client) => fillLedger((sql, values) => client.query(sql, values), filling));
    for (let at = 0; at < fillings.length; at += 2) await Promise.all(fillings.slice(at, at + 2).map(fill));
    for (const sql of ['VACUUM ANALYZE', 'CHECKPOINT']) await this.withClient((client) => client.query(sql));
  }

  /** Runs `work` on a connection whose statements have no time limit. */
  async withClient<Result>(work: (client: Client) => Promise<Result>): Promise<Result> {
    const client = new Client(this.postgres.current.url);
    await client.connect();
    return work(client).finally(() => client.end());
  }

  /** Resolves once every attempt so far has been recorded. */
  drained(): Promise<void> {
    return eventually(async () => {
      const open = await this.database.orm.query<unknown[]>(
        `SELECT FROM ledger.queue WHERE due_at < now() + interval '2 minutes' LIMIT 1`,
      );
      if (open.length > 0) throw new Error('Deliveries are still pending.');
    });
  }

  /** Resolves once every attempt so far is in its log. */
  async sealed(): Promise<void> {
    await this.drained();
    await eventually(
      async () => {
        const waiting = await this.database.orm.query<unknown[]>('SELECT FROM ledger.unsealed LIMIT 1');
        if (waiting.length > 0) throw new Error('Attempts were not sealed within a minute.');
      },
      { timeoutMs: 60_000 },
    );
  }

  /** Each process's warnings and errors. */
  report(): string {
    return this.processes.map((each) => each.report()).join('\n');
  }
}

async function assemble(options: RigOptions, undo: Undo[]): Promise<Parts> {
  const { services = SERVICES, env: overrides, hasLinks, hasOutbox, checkout, outboundCa } = options;
  const folder = await mkdtemp(join(tmpdir(), 'aviso-bench-'));
  undo.push(() => rm(folder, { recursive: true, force: true, maxRetries: 10 }));

  const postgresOptions = { folder: join(folder, 'postgres'), port: await freePort(), maxConnections: 200 };
  const postgres = await PrivateServer.start(() => startPostgres(postgresOptions));
  undo.push(() => postgres.stop());
  const kafkaOptions = { folder: join(folder, 'kafka'), port: await freePort() };
  const broker = await PrivateServer.start(() => startKafka(kafkaOptions));
  undo.push(() => broker.stop('SIGKILL'));

  const caFile = outboundCa && join(folder, 'outbound-ca.pem');
  if (caFile) await writeFile(caFile, outboundCa);
  const env: Env = {
    PATH: process.env.PATH,
    AVISO_DATABASE_URL: postgres.current.url,
    AVISO_KAFKA_BROKERS: broker.current.brokers.join(','),
    AVISO_ADMIN_KEY: randomBytes(24).toString('hex'),
    AVISO_ENCRYPTION_KEY: randomBytes(32).toString('base64'),
    AVISO_ALLOW_HTTP: 'true',
    AVISO_ALLOW_NETWORKS: '127.0.0.1/32',
    AVISO_OUTBOUND_CA_FILE: caFile,
    AVISO_LOG_LEVEL: 'warn',
    AVISO_SOURCES_FILE: hasOutbox ? await createOutbox(postgres.current.url, folder) : undefined,
    ...overrides,
  };
  const { url } = postgres.current;
  const links = await Promise.all(
    Array.from({ length: hasLinks ? services.length + 1 : 0 }, () => Link.toPostgres(url)),
  );
  undo.push(() => Promise.all(links.map((link) => link.close())));
  const processes = await Promise.all(
    services.map((service, index) =>
      ServiceProcess.prepare(
        [service].flat(),
        {
          ...env,
          AVISO_DATABASE_URL: links[index]?.through(url) ?? url,
          BILLING_DATABASE_URL: billingUrl(links[index]?.through(url) ?? url),
        },
        checkout,
      ),
    ),
  );
  undo.push(() => Promise.all(processes.map((each) => each.stop('SIGKILL'))));
  await Promise.all(processes.map((each) => each.start()));

  const ownUrl = links.at(-1)?.through(url) ?? url;
  const database = await Database.connect(ownUrl, []);
  const billing = hasOutbox ? await Database.connect(billingUrl(ownUrl), []) : undefined;
  const kafka = new Kafka(readSettings(env).kafka);
  undo.push(() => Promise.all([database.close(), billing?.close(), kafka.close()]));
  return { folder, links, postgres, broker, processes, env, database, billing, kafka };
}
