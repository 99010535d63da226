export { lazy } from "../platform/lazy.ts";
