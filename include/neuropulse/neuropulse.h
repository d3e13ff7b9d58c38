// The whole public API.
#pragma once

#include "neuropulse/address.h"
#include "neuropulse/detect.h"
#include "neuropulse/error.h"
#include "neuropulse/events.h"
#include "neuropulse/flows.h"
#include "neuropulse/incidents.h"
#include "neuropulse/input.h"
#include "neuropulse/inspect.h"
#include "neuropulse/learn.h"
#include "neuropulse/model.h"
#include "neuropulse/relations.h"
#include "neuropulse/settings.h"
