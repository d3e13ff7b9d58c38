#include <fmt/format.h>

#include <string>
#include <vector>

#include "simulate/ran_cell.h"
#include "simulate/simulate.h"

namespace neuropulse {
namespace {

constexpr int kCells = 4;
constexpr size_t kStartTime = 1'767'225'600;  // 2026-01-01, in Unix time.
constexpr std::string_view kHeader =
    "timestamp,pci,rnti,cqi,dl_mcs,dl_brate,dl_nof_ok,dl_nof_nok,dl_bs,pusch_snr_db,pucch_snr_db,"
    "ta_ns,ul_mcs,ul_brate,ul_nof_ok,ul_nof_nok,bsr,msg3_nof_ok,msg3_nof_nok,"
    "nof_failed_pdcch_allocs,label\n";

std::string LinkCells(const ran::LinkReport& link) {
  return fmt::format("{},{:.0f},{},{},{:.0f}", link.mcs, link.bitrate, link.blocks_ok,
                     link.blocks_failed, link.buffer_bytes);
}

std::string Row(size_t time, int pci, const ran::CellReport& cell, const ran::UeReport& ue) {
  // There is no PUSCH SNR for a UE that sent nothing.
  const bool sent = ue.up.blocks_ok + ue.up.blocks_failed > 0;
  return fmt::format("{},{},{},{},{},{},{:.1f},{:.0f},{},{},{},{},{}\n", time, pci, ue.rnti, ue.cqi,
                     LinkCells(ue.down), sent ? fmt::format("{:.1f}", ue.pusch_snr_db) : "",
                     ue.pucch_snr_db, ue.ta_ns, LinkCells(ue.up), cell.msg3_ok, cell.msg3_failed,
                     cell.failed_pdcch_allocations, ue.label);
}

}  // namespace

void SimulateRan(const RanOptions& options, OutputFile& file) {
  Random random(options.seed);
  std::vector<ran::Cell> cells;
  while (cells.size() < kCells) cells.emplace_back(random.Next());
  file.Write(kHeader);
  for (size_t rows = 0, turn = 0; rows < options.rows; ++turn) {
    const ran::CellReport report = cells[turn % kCells].Step();
    for (size_t ue = 0; ue < report.ues.size() && rows < options.rows; ++ue, ++rows) {
      file.Write(Row(kStartTime + turn / kCells, 1 + static_cast<int>(turn % kCells), report,
                     report.ues[ue]));
    }
  }
  file.Commit();
}

}  // namespace neuropulse
