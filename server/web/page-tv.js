// The TV page.

import { byId } from "./dom.js";
import { showTv } from "./tv.js";

const link = showTv();
byId("previous").onclick = () => link.send({ tv: { step: -1 } });
byId("next").onclick = () => link.send({ tv: { step: 1 } });
