import { type ServiceError, status } from "../../platform/grpc.ts";

/** Why a call failed, given the messages of the server's exception and its causes, if it had one. */
export function describeFailure(error: Partial<ServiceError>, causes: readonly string[]): string {
  const { code } = error,
    said = (error.details || error.message || "").replace(/ Resolution note: $/, "");
  if (code === status.UNAUTHENTICATED || code === status.PERMISSION_DENIED) {
    return `the token is missing or was refused (${said})`;
  }
  if (code === status.DEADLINE_EXCEEDED) return "the server does not answer";
  if (code === status.UNAVAILABLE || code === status.CANCELLED || said.includes("RST_STREAM")) {
    return `the connection failed (${said})`;
  }
  if (code === status.RESOURCE_EXHAUSTED && said.includes("larger than max")) {
    return `a response is larger than grpc_max_message_size (${said})`;
  }
  if (said.includes("INVALID_HANDLE.SESSION")) {
    return "the session has expired or the server has restarted. Call spark() again";
  }
  // A failed task's message runs on with a Java stack trace, and may quote its cause.
  const messages = (causes.length > 0 ? causes : [said]).map((text) =>
    text.split(/\n\tat /)[0].trim()
  );
  return messages.reduce((all, text) => all.includes(text) ? all : `${all}\nCaused by: ${text}`);
}
