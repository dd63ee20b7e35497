/**
 * The server side of the gateway: {@link createGateway} for players' sockets.
 * @module @lobby-sdk/gateway
 */
export { createGateway, type Gateway } from './gateway/create-gateway.js';
export type { GatewayLimits, GatewayOptions } from './gateway/options.js';
