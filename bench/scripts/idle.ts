import "../../mod.ts";
import { finish } from "./finish.ts";

finish({});
