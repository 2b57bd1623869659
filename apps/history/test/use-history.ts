import { AccessGuard, Authenticator, RequestTurns } from '@aviso/access';
import { Clock } from '@aviso/clock';
import { ManualClock } from '@aviso/harness/clock';
import { useLedger } from '@aviso/harness/ledger';
import { Idempotency, IDEMPOTENCY_SCHEMA } from '@aviso/idempotency';
import { TEST_ENCRYPTION_KEY, TestRealm } from '@aviso/ledger-history/test';
import { Database } from '@aviso/postgres';
import { BUILT_IN_PROFILES, Profiles } from '@aviso/profiles';
import { createAdapter, InputPipe, ProblemFilter } from '@aviso/rest';
import { Settings } from '@aviso/settings';
import { Api } from '@aviso/testbed';
import { Vault } from '@aviso/vault';
import { Waker } from '@aviso/wakes';
import { Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { Registry } from 'prom-client';
import { HistoryModule } from '../src/history.module';
import { ServedMail } from '../src/mail/served-mail';
import { Recoverer } from '../src/recoveries/recoverer';
import { Purger } from '../src/retention/purger';
import { LogSealer } from '../src/log/log-sealer';

const ADMIN_KEY = 'an-admin-key-for-tests';

@Module({})
class TestModule {}

/**
 * The history service's routes, served by this process on a ledger of its own. PostgreSQL follows a manual clock.
 * There is no Kafka, recoverer, sealer or purger, so no delivery changes unless the test changes it.
 */
export function useHistory() {
  const clock = new ManualClock();
  const registry = new Registry();
  let app, url, anonymous, admin;
  // Hooks run in the order of their registration, and the service must stop before its database does.
  afterAll(() => app.close());
  const ledger = useLedger({ clock });

  beforeAll(async () => {
    await Database.migrate(ledger.server.url, [IDEMPOTENCY_SCHEMA]);
    const values = [
      [Clock, clock],
      [Database, ledger.database],
      [Vault, await Vault.unlock(ledger.database, [TEST_ENCRYPTION_KEY])],
      [Profiles, new Profiles(BUILT_IN_PROFILES)],
      [Recoverer, { poke: () => undefined }],
      [Registry, registry],
      [Settings, { adminKey: ADMIN_KEY }],
      [Waker, { wake: () => undefined }],
    ];
    const own = Reflect.getMetadata('providers', HistoryModule).filter(
      (each) => ![Recoverer, LogSealer, Purger, ServedMail].includes(each),
    );
    const module = {
      module: TestModule,
      controllers: Reflect.getMetadata('controllers', HistoryModule),
      providers: [
        ...own,
        AccessGuard,
        Authenticator,
        Idempotency,
        RequestTurns,
        ...values.map(([provide, useValue]) => ({ provide, useValue })),
      ],
    };
    app = await NestFactory.create(module, createAdapter(), {
      bodyParser: false,
      abortOnError: false,
      logger: ['error'],
    });
    app
      .useGlobalGuards(app.get(AccessGuard))
      .useGlobalPipes(new InputPipe())
      .useGlobalFilters(new ProblemFilter(registry));
    await app.listen(0, '127.0.0.1');
    url = await app.getUrl();
    anonymous = new Api(() => url);
    admin = anonymous.withKey(ADMIN_KEY);
  });

  return {
    clock,
    ledger,
    registry,
    url: () => url,
    /** A client with no credential. */
    anonymous: () => anonymous,
    /** A client with the admin key, which acts for no tenant. */
    admin: () => admin,
    /** A new realm, and a client that acts for it. */
    newRealm() {
      const realm = new TestRealm(ledger);
      return {
        realm,
        api: admin.with({ 'aviso-tenant': realm.tenantId, 'aviso-environment': realm.environment }),
      };
    },
  };
}
