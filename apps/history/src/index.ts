export { HistoryModule } from './history.module';
export { sendTrialMail } from './mail/trial';
