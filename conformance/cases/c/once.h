#pragma once
static int defined_once = 1;
