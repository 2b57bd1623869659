export { rebuildProjections } from './endpoints/stream/rebuild';
export { SUBSCRIPTIONS_ENTITIES, SubscriptionsModule } from './subscriptions.module';
