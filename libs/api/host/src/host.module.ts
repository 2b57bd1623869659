import { AccessGuard, Authenticator, RequestTurns } from '@aviso/access';
import { Clock } from '@aviso/clock';
import { Idempotency } from '@aviso/idempotency';
import { Kafka, KafkaBatchServer } from '@aviso/kafka';
import { AddressGuard } from '@aviso/outbound';
import { Database, DatabaseClock } from '@aviso/postgres';
import { Profiles } from '@aviso/profiles';
import { readProfiles, Settings } from '@aviso/settings';
import { Tracing } from '@aviso/tracing';
import { Vault } from '@aviso/vault';
import { NearbyWakes, Waker } from '@aviso/wakes';
import { type DynamicModule, Module, type Provider, type Type } from '@nestjs/common';
import { collectDefaultMetrics, Gauge, Registry } from 'prom-client';
import { ChoreMetrics } from './chore-metrics';
import { HostMetrics } from './host-metrics';
import { ProbesController } from './probes.controller';
import { Readiness } from './readiness';
import type { Storage } from './storage';
import { Withdrawal } from './withdrawal';

/** The root of a process: what its services share, and the services themselves. */
@Module({ controllers: [ProbesController] })
export class HostModule {
  static of(settings: Settings, { database, vault }: Storage, services: readonly Type[]): DynamicModule {
    const names = services.map(({ name }) => name.replace(/Module$/, '').toLowerCase());
    const providers: Provider[] = [
      { provide: Settings, useValue: settings },
      { provide: Database, useValue: database },
      { provide: Vault, useValue: vault },
      { provide: Clock, useExisting: DatabaseClock },
      {
        provide: Kafka,
        useFactory: (clock: Clock) => new Kafka(settings.kafka, () => clock.nowMs()),
        inject: [Clock],
      },
      {
        provide: KafkaBatchServer,
        useFactory: (kafka: Kafka) => new KafkaBatchServer(kafka),
        inject: [Kafka],
      },
      {
        provide: Profiles,
        useFactory: () => new Profiles(readProfiles(settings.profilesFile), settings.offeredProfiles),
      },
      { provide: AddressGuard, useFactory: () => new AddressGuard(settings.outbound) },
      { provide: Registry, useFactory: () => createRegistry(names) },
      {
        provide: Tracing,
        useFactory: () =>
          Tracing.of({
            isOn: settings.tracesAreOn,
            serviceName: names.length === 1 ? `aviso-${names.join()}` : 'aviso',
          }),
      },
      AccessGuard,
      Authenticator,
      ChoreMetrics,
      HostMetrics,
      Idempotency,
      DatabaseClock,
      NearbyWakes,
      Readiness,
      RequestTurns,
      Waker,
      Withdrawal,
    ];
    return { module: HostModule, global: true, imports: [...services], providers, exports: providers };
  }
}

function createRegistry(services: readonly string[]): Registry {
  const register = new Registry();
  // The default of 10 ms would keep an idle process awake.
  collectDefaultMetrics({ register, eventLoopMonitoringPrecision: 250 });
  const running = new Gauge({
    name: 'aviso_service',
    help: '1 for each service of this process.',
    labelNames: ['service'],
    registers: [register],
  });
  for (const service of services) running.set({ service }, 1);
  return register;
}
