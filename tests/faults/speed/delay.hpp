#pragma once

namespace cuconform {
namespace faults {

// On the default stream. The work between the two calls then takes 5% longer.
void start_the_clock();
void idle_for_a_twentieth();

}  // namespace faults
}  // namespace cuconform
