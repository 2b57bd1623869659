import { Archive } from '@aviso/ledger-history';
import { Module } from '@nestjs/common';
import { AuditLog } from './audit-log/audit-log';
import { AuditLogController } from './audit-log/audit-log.controller';
import { Deliveries } from './deliveries/deliveries';
import { DeliveriesController } from './deliveries/deliveries.controller';
import { DeliveriesGrpc } from './deliveries/deliveries.grpc';
import { SentRequests } from './deliveries/sent-requests';
import { DeliveryExports } from './exports/delivery-exports';
import { ExportsController } from './exports/exports.controller';
import { FeedReader } from './feed/feed';
import { FeedController } from './feed/feed.controller';
import { FeedGrpc } from './feed/feed.grpc';
import { LogController } from './log/log.controller';
import { Logs } from './log/logs';
import { LogSealer } from './log/log-sealer';
import { ServedMail } from './mail/served-mail';
import { MissedEvents } from './missed/missed-events';
import { MissedController } from './missed/missed.controller';
import { Receipts } from './receipts/receipts';
import { ReceiptsController } from './receipts/receipts.controller';
import { Recoverer } from './recoveries/recoverer';
import { Recoveries } from './recoveries/recoveries';
import { RecoveriesController } from './recoveries/recoveries.controller';
import { Purger } from './retention/purger';
import { ServedArchive } from './retention/served-archive';
import { Search } from './search/search';
import { SearchController } from './search/search.controller';
import { StaffSearch } from './search/staff-search';
import { BacklogMetrics } from './stats/backlog-metrics';
import { FailingEndpointsController } from './stats/failing-endpoints.controller';
import { Stats } from './stats/stats';
import { StatsController } from './stats/stats.controller';
import { DteDocumentsController } from './subjects/dte-documents.controller';
import { MilestonesController } from './subjects/milestones.controller';
import { Subjects } from './subjects/subjects';
import { SubjectsController } from './subjects/subjects.controller';
import { SudteDocumentsController } from './subjects/sudte-documents.controller';
import { Timeline } from './timeline/timeline';
import { TimelineController } from './timeline/timeline.controller';

@Module({
  controllers: [
    DeliveriesController,
    DeliveriesGrpc,
    ExportsController,
    MissedController,
    RecoveriesController,
    FeedController,
    FeedGrpc,
    SubjectsController,
    DteDocumentsController,
    SudteDocumentsController,
    MilestonesController,
    TimelineController,
    ReceiptsController,
    SearchController,
    StatsController,
    FailingEndpointsController,
    LogController,
    AuditLogController,
  ],
  providers: [
    Deliveries,
    SentRequests,
    DeliveryExports,
    MissedEvents,
    Recoveries,
    Recoverer,
    FeedReader,
    Subjects,
    Timeline,
    Receipts,
    Search,
    StaffSearch,
    Stats,
    BacklogMetrics,
    AuditLog,
    Logs,
    LogSealer,
    Purger,
    ServedMail,
    { provide: Archive, useClass: ServedArchive },
  ],
})
export class HistoryModule {}
