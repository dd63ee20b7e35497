/**
 * The voice provider for LiveKit. It needs the optional peer `livekit-server-sdk`.
 * @module @lobby-sdk/social/livekit
 */
export { liveKit, type LiveKitCredentials, type LiveKitOptions } from '../voice/livekit.js';
