import {
  type ChannelOptions,
  checkServerIdentity,
  Client,
  credentials,
  isIP,
  Metadata,
} from "../../platform/grpc.ts";
import type { Address } from "./address.ts";

const OPTIONS: ChannelOptions = {
  "grpc.service_config_disable_resolution": 1,
  "grpc.use_local_subchannel_pool": 1,
  "grpc.enable_retries": 0,
};

export function createClient({ endpoint, tls, maxMessageBytes = -1 }: Address): Client {
  const options = { ...OPTIONS, "grpc.max_receive_message_length": maxMessageBytes };
  const target = `dns:${endpoint}`, host = endpoint.replace(/^\[|\]?:\d+$/g, "");
  if (!tls) return new Client(target, credentials.createInsecure(), options);
  const secure = credentials.createSsl(null, null, null, {
    checkServerIdentity: (_, certificate) => checkServerIdentity(host, certificate),
  });
  // gRPC would announce an IP address as the server's name, which TLS forbids.
  const name = isIP(host) ? { "grpc.ssl_target_name_override": "spark.invalid" } : {};
  return new Client(target, secure, { ...options, ...name });
}

/** The headers of each call. */
export function metadataOf({ headers, token }: Address): Metadata {
  const metadata = new Metadata();
  for (const [name, value] of headers) metadata.set(name, value);
  if (token !== undefined) metadata.set("authorization", `Bearer ${token}`);
  return metadata;
}
