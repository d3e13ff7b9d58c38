// The whole public API.
#pragma once

#include "neuropulse/detect.h"
#include "neuropulse/energy.h"
#include "neuropulse/error.h"
#include "neuropulse/flows.h"
#include "neuropulse/frame.h"
#include "neuropulse/incidents.h"
#include "neuropulse/input.h"
#include "neuropulse/inspect.h"
#include "neuropulse/learn.h"
#include "neuropulse/model.h"
#include "neuropulse/output.h"
#include "neuropulse/report.h"
#include "neuropulse/settings.h"
#include "neuropulse/simulate.h"
#include "neuropulse/train.h"
#include "neuropulse/verdict.h"
