import { Module } from '@nestjs/common';
import { EventsGrpc } from './grpc/events.grpc';
import { Announcer } from './intake/announcer';
import { Intake } from './intake/intake';
import { Publisher } from './intake/publisher';
import { EventsConsumer } from './kafka/events.consumer';
import { Matcher } from './matching/matcher';
import { RejectedRecords } from './rejected/rejected-records';
import { RejectedRecordsController } from './rejected/rejected-records.controller';
import { EventsController } from './rest/events.controller';

@Module({
  controllers: [EventsController, EventsGrpc, EventsConsumer, RejectedRecordsController],
  providers: [Announcer, Intake, Matcher, Publisher, RejectedRecords],
})
export class FanoutModule {}
