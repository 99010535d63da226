// What Spark Connect needs.
export { Buffer } from "node:buffer";
export { isIP } from "node:net";
export { checkServerIdentity } from "node:tls";
export {
  type ChannelOptions,
  Client,
  credentials,
  Metadata,
  type ServiceError,
  status,
} from "@grpc/grpc-js";
