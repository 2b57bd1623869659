import { Module } from '@nestjs/common';
import { Deliveries } from './deliveries/deliveries';
import { DeliveriesController } from './deliveries/deliveries.controller';

@Module({ controllers: [DeliveriesController], providers: [Deliveries] })
export class HistoryModule {}
