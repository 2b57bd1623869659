export { FanoutModule } from './fanout.module';
