import { Clock } from '@aviso/clock';
import { Database } from '@aviso/postgres';
import { SchemaRegistry } from '@aviso/schema-registry';
import { Settings } from '@aviso/settings';
import { Module } from '@nestjs/common';
import { EventsGrpc } from './grpc/events.grpc';
import { Announcer } from './intake/announcer';
import { Intake } from './intake/intake';
import { PayloadFormat } from './intake/payload-format';
import { Publisher } from './intake/publisher';
import { Transactions } from './intake/transactions';
import { EventsConsumer } from './sources/records/events.consumer';
import { RecordIntake } from './sources/records/record-intake';
import { EndpointIndexes } from './matching/endpoint-indexes';
import { Matcher } from './matching/matcher';
import { RedriveMarks } from './rejected/redrive-marks';
import { Redriver } from './rejected/redriver';
import { RejectedRecords } from './rejected/rejected-records';
import { RejectedRecordsController } from './rejected/rejected-records.controller';
import { EventsController } from './rest/events.controller';
import { LargeBodies } from './rest/large-bodies';
import { Replay } from './replay/replay';
import { RollbackWatch } from './rollbacks/rollback-watch';
import { SchemaChecker } from './schemas/schema-checker';
import { SourceCounts } from './sources/source-counts';
import { Sources } from './sources/sources';
import { TopicSources } from './sources/topics/topic-sources';
import { TableReaders } from './sources/tables/table-readers';
import { RejectionTally } from './sources/watching/rejection-tally';
import { SourceMetrics } from './sources/watching/source-metrics';
import { SourceReport } from './sources/watching/source-report';
import { SourceWatch } from './sources/watching/source-watch';
import { SourcesController } from './sources/watching/sources.controller';

@Module({
  controllers: [EventsController, EventsGrpc, EventsConsumer, RejectedRecordsController, SourcesController],
  providers: [
    Announcer,
    EndpointIndexes,
    Intake,
    LargeBodies,
    Matcher,
    {
      provide: PayloadFormat,
      inject: [Settings, Database],
      useFactory: (settings: Settings, database: Database) => PayloadFormat.choose(settings, database),
    },
    Publisher,
    RecordIntake,
    RedriveMarks,
    Redriver,
    RejectedRecords,
    RejectionTally,
    Replay,
    RollbackWatch,
    SchemaChecker,
    {
      provide: SchemaRegistry,
      inject: [Settings, Clock],
      useFactory: ({ schemaRegistry }: Settings, clock: Clock) => new SchemaRegistry(schemaRegistry, clock),
    },
    SourceCounts,
    SourceMetrics,
    SourceReport,
    Sources,
    SourceWatch,
    TopicSources,
    TableReaders,
    Transactions,
  ],
})
export class FanoutModule {}
