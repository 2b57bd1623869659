const ANYONE = ['viewer', 'support', 'admin'] as const;
const SUPPORT = ['support', 'admin'] as const;
const ADMIN = ['admin'] as const;
/** A route that takes no credential. */
const PUBLIC = ANYONE;

export const ROLES = ANYONE;

/**
 * The roles that may call each route and gRPC method. It is written apart from the services' own declarations, so that a
 * slip in one of those fails a test, as does a route or a method that has no line here.
 */
export const RIGHTS: Readonly<Record<string, readonly string[]>> = {
  'POST /v1/events': ADMIN,
  'POST /v1/events/batch': ADMIN,
  'EventService/Publish': ADMIN,
  'EventService/PublishStream': ADMIN,
  'GET /v1/sources': ANYONE,
  'GET /v1/rejected-records': SUPPORT,
  'GET /v1/rejected-records/{id}': SUPPORT,
  'POST /v1/rejected-records/{id}/redrive': SUPPORT,
  'POST /v1/rejected-records/{id}/correct': SUPPORT,

  'POST /v1/endpoints': ADMIN,
  'GET /v1/endpoints': ANYONE,
  'GET /v1/endpoints/{id}': ANYONE,
  'PATCH /v1/endpoints/{id}': ADMIN,
  'DELETE /v1/endpoints/{id}': ADMIN,
  'POST /v1/endpoints/{id}/roll-secret': ADMIN,
  'GET /v1/endpoints/{id}/secret': ADMIN,
  'POST /v1/endpoints/{id}/test': SUPPORT,
  'GET /v1/endpoints/{id}/changes': ANYONE,
  'POST /v1/endpoints/preview': ANYONE,
  'EndpointService/CreateEndpoint': ADMIN,
  'EndpointService/GetEndpoint': ANYONE,
  'EndpointService/ListEndpoints': ANYONE,
  'EndpointService/UpdateEndpoint': ADMIN,
  'EndpointService/DeleteEndpoint': ADMIN,
  'EndpointService/RollSecret': ADMIN,
  'EndpointService/RevealSecret': ADMIN,
  'EndpointService/SendTestEvent': SUPPORT,

  'POST /api/v1/dte/webhooks': ADMIN,
  'GET /api/v1/dte/webhooks': ANYONE,
  'DELETE /api/v1/dte/webhooks/{id}': ADMIN,
  'POST /v1/webhook-endpoints': ADMIN,
  'GET /v1/webhook-endpoints': ANYONE,
  'GET /v1/webhook-endpoints/{id}': ANYONE,
  'DELETE /v1/webhook-endpoints/{id}': ADMIN,
  'POST /v1/webhook-endpoints/{id}/test': SUPPORT,
  'POST /api/v1/webhook-endpoints': ADMIN,
  'GET /api/v1/webhook-endpoints': ANYONE,
  'GET /api/v1/webhook-endpoints/{id}': ANYONE,
  'DELETE /api/v1/webhook-endpoints/{id}': ADMIN,
  'PATCH /api/v1/webhook-endpoints/{id}': ADMIN,
  'POST /api/v1/webhook-endpoints/{id}/actions/roll-secret': ADMIN,

  'GET /v1/event-types': ANYONE,
  'GET /v1/event-types/{type}': ANYONE,
  'PUT /v1/event-types/{type}': ADMIN,
  'DELETE /v1/event-types/{type}': ADMIN,
  'GET /v1/profiles': ANYONE,
  'GET /v1/destination-types': ANYONE,

  'GET /v1/audit': ADMIN,
  'GET /v1/me': ANYONE,
  'POST /v1/keys': ADMIN,
  'GET /v1/keys': ADMIN,
  'GET /v1/keys/{id}': ADMIN,
  'DELETE /v1/keys/{id}': ADMIN,
  'GET /v1/sessions': ADMIN,
  'DELETE /v1/sessions/{id}': ADMIN,
  'POST /v1/panel-links': ANYONE,
  'GET /v1/panel-links': ADMIN,
  'DELETE /v1/panel-links/{id}': ADMIN,

  'GET /v1/tenants': ANYONE,
  'GET /v1/tenants/{id}': ANYONE,
  'PUT /v1/tenants/{id}': ADMIN,
  'PATCH /v1/tenants/{id}': ADMIN,
  'DELETE /v1/tenants/{id}': ADMIN,
  'POST /v1/import': ADMIN,

  'GET /v1/deliveries': ANYONE,
  'GET /v1/deliveries/{id}': ANYONE,
  'GET /v1/deliveries/{id}/attempts/{number}/request': SUPPORT,
  'POST /v1/deliveries/{id}/resend': SUPPORT,
  'DeliveryService/ListDeliveries': ANYONE,
  'DeliveryService/GetDelivery': ANYONE,
  'DeliveryService/ResendDelivery': SUPPORT,
  'GET /v1/exports/deliveries': ANYONE,
  'GET /v1/missed': ANYONE,
  'POST /v1/recoveries': SUPPORT,
  'GET /v1/recoveries': ANYONE,
  'GET /v1/recoveries/{id}': ANYONE,
  'GET /v1/timeline': ANYONE,
  'GET /v1/search': ANYONE,
  'GET /v1/stats': ANYONE,
  'GET /v1/failing-endpoints': ANYONE,

  'GET /v1/feed': SUPPORT,
  'GET /v1/feed/{event_id}': SUPPORT,
  'FeedService/ListFeed': SUPPORT,
  'FeedService/GetEvent': SUPPORT,
  'GET /v1/subjects': SUPPORT,
  'GET /v1/subjects/{subject}': SUPPORT,
  'GET /v1/subjects/{subject}/events': SUPPORT,
  'GET /api/v1/dte/documentos': SUPPORT,
  'GET /v1/documents/{id}': SUPPORT,

  'GET /v1/evidence/receipts': SUPPORT,
  'GET /v1/evidence/checkpoint': ANYONE,
  'GET /v1/evidence/consistency': ANYONE,
  'GET /v1/evidence/keys': PUBLIC,
};

/** The roles that may edit an endpoint if they give nothing but its `status`. */
export const STATUS_RIGHTS: Readonly<Record<string, readonly string[]>> = {
  'PATCH /v1/endpoints/{id}': SUPPORT,
  'PATCH /api/v1/webhook-endpoints/{id}': SUPPORT,
  'EndpointService/UpdateEndpoint': SUPPORT,
};
