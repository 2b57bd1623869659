import { setTimeout as sleep } from 'node:timers/promises';
import { AccessGuard } from '@aviso/access';
import type { Schema } from '@aviso/postgres';
import { GrpcServer } from '@aviso/grpc';
import { Kafka, KafkaBatchServer } from '@aviso/kafka';
import { Profiles } from '@aviso/profiles';
import { createAdapter, DialectGuard, InflatingGuard, InputPipe, ProblemFilter } from '@aviso/rest';
import type { Settings } from '@aviso/settings';
import { Logger, type Type } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { Registry } from 'prom-client';
import { serveApiDocs } from './api-docs';
import { HostModule } from './host.module';
import { JsonLogger } from './logging';
import { Readiness } from './readiness';
import { stopInSteps } from './stopping';
import { openStorage } from './storage';
import { tuneProcess } from './tune-process';

export type ServiceModule = Type & Pick<Schema, 'entities'>;

export interface HostOptions {
  readonly settings: Settings;
  readonly modules: readonly ServiceModule[];
  /** Ends the waits for PostgreSQL and for readiness. */
  readonly signal?: AbortSignal;
}

export interface RunningServices {
  readonly url: string;
  /** Resolves once `/readyz` would answer 200. */
  ready(): Promise<void>;
  /** Finishes the work in hand, then lets go of everything. It throws if that takes longer than its deadline. */
  stop(): Promise<void>;
}

/** Runs any of the services in this process, behind one port. */
export async function startServices({ settings, modules, signal }: HostOptions): Promise<RunningServices> {
  tuneProcess();
  const logger = new JsonLogger(settings.logLevel);
  Logger.overrideLogger(logger);
  const entities = modules.flatMap((service) => service.entities ?? []);
  const storage = await openStorage(settings, entities, signal);

  const app = await NestFactory.create<NestFastifyApplication>(
    HostModule.of(settings, storage, modules),
    createAdapter(),
    {
      logger,
      bodyParser: false,
      abortOnError: false,
    },
  );
  const { offered } = app.get(Profiles);
  app
    .useGlobalGuards(new DialectGuard(offered), app.get(AccessGuard), new InflatingGuard())
    .useGlobalPipes(new InputPipe())
    .useGlobalFilters(new ProblemFilter(app.get(Registry)));
  serveApiDocs(app, offered);
  const [kafka, consumers, readiness] = [app.get(Kafka), app.get(KafkaBatchServer), app.get(Readiness)];
  app.connectMicroservice({ strategy: consumers });
  const isReady = async (): Promise<boolean> => (await readiness.report()).status === 'ready';
  const grpc = GrpcServer.of({ host: settings.host, port: settings.grpcPort, isReady });
  if (grpc) app.connectMicroservice({ strategy: grpc });

  async function stop(): Promise<void> {
    readiness.stop();
    await stopInSteps([
      // Leaving the groups first lets other replicas take over while this one finishes its attempts.
      {
        waitsFor: 'the Kafka records and gRPC calls in hand',
        run: () => Promise.all([consumers.close(), grpc?.close()]),
      },
      { waitsFor: 'the attempts and requests in hand', run: () => app.close() },
      { waitsFor: 'Kafka to take the last records', run: () => kafka.close() },
      { waitsFor: 'the connections to PostgreSQL to close', run: () => storage.database.close() },
    ]);
  }

  async function ready(): Promise<void> {
    while (!(await isReady())) await sleep(100, undefined, { signal });
  }

  try {
    await app.listen(settings.httpPort, settings.host);
    await app.startAllMicroservices();
  } catch (error) {
    await stop();
    throw error;
  }
  return { url: await app.getUrl(), ready, stop };
}
